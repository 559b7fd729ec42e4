// Writes GGUF, version 3: the file format in which llama.cpp keeps a model.
const ALIGNMENT = 32;
const FLOAT32_TENSOR = 0;
const ARRAY = 9;

const bytesOf = (TypedArray, values) => Buffer.from(TypedArray.from(values).buffer);
const count = (value) => bytesOf(BigUint64Array, [BigInt(value)]);
const padded = (bytes) => Buffer.concat([bytes], Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT);

/** The types of a metadata value, each with its number in the format. */
export const uint32 = { id: 4, encode: (value) => bytesOf(Uint32Array, [value]) };
export const int32 = { id: 5, encode: (value) => bytesOf(Int32Array, [value]) };
export const float32 = { id: 6, encode: (value) => bytesOf(Float32Array, [value]) };
export const bool = { id: 7, encode: (value) => bytesOf(Uint8Array, [value]) };
export const string = { id: 8, encode: (text) => Buffer.concat([count(Buffer.byteLength(text)), Buffer.from(text)]) };
export const arrayOf = (type) => ({
  id: ARRAY,
  encode: (items) => Buffer.concat([uint32.encode(type.id), count(items.length), ...items.map(type.encode)]),
});

/** `metadata` maps a key to `[type, value]`. `tensors` maps a name to a vector, or to a matrix as a list of rows. */
export function gguf(metadata, tensors) {
  const header = [Buffer.from('GGUF'), uint32.encode(3), count(Object.keys(tensors).length), count(Object.keys(metadata).length)];
  for (const [key, [type, value]] of Object.entries(metadata)) {
    header.push(string.encode(key), uint32.encode(type.id), type.encode(value));
  }
  let weights = Buffer.alloc(0);
  for (const [name, tensor] of Object.entries(tensors)) {
    const shape = Array.isArray(tensor[0]) ? [tensor[0].length, tensor.length] : [tensor.length];
    header.push(string.encode(name), uint32.encode(shape.length), ...shape.map(count));
    header.push(uint32.encode(FLOAT32_TENSOR), count(weights.length));
    weights = Buffer.concat([weights, padded(bytesOf(Float32Array, tensor.flat()))]);
  }
  return Buffer.concat([padded(Buffer.concat(header)), weights]);
}
