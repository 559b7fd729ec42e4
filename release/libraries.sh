# Builds the libraries of release/libraries.txt for one target. Sourced by scripts/release.
# shellcheck shell=bash
# shellcheck disable=SC2154 # root, work, target and prefix are the caller's

pinned_libraries() {
  local left_out='^#'
  [[ $target == linux-* ]] || left_out+='|^jemalloc '
  grep -Ev "$left_out" "$root/release/libraries.txt"
}

# The Debian mirror that apt uses, unless DEBIAN_MIRROR names one.
debian_mirror() {
  # shellcheck disable=SC2016
  local mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}
  [[ $mirror == http* ]] || die "set DEBIAN_MIRROR to the URL of a Debian mirror, or run apt-get update on Debian"
  echo "${mirror%/}"
}

# unpack FOLDER SHA256 FILE: fetches a file of Debian's pool, and unpacks it if its hash is right.
unpack() {
  [[ ! -d $1 ]] || return 0
  local archive=$1.download draft=$1.draft mirror
  mirror=$(debian_mirror)
  rm -rf "$draft" && mkdir -p "$draft"
  curl --fail --silent --show-error --location --output "$archive" "$mirror/pool/main/$3" ||
    die "could not fetch $3. If Debian has replaced it, pin its successor in release/libraries.txt."
  sha256sum --check --quiet <<<"$2  $archive" || die "$3 is not the file that release/libraries.txt pins"
  case $3 in
    *.deb) dpkg-deb --extract "$archive" "$draft" ;;
    *) tar --extract --file "$archive" --directory "$draft" --strip-components=1 --no-same-owner ;;
  esac
  rm "$archive" && mv "$draft" "$1"
}

# Each build_NAME runs in an empty folder, and finds the library's files in $source.

headers() { (cd "$source" && cp -r "$@" "$prefix/include/"); }

# archive NAME COMPILER ARGUMENT...: for a library that needs no configuring.
archive() {
  local file flags=() files=()
  for file in "${@:3}"; do
    if [[ $file == -* ]]; then flags+=("$file"); else files+=("$source/$file"); fi
  done
  printf '%s\n' "${files[@]}" | xargs -P "$(nproc)" -I{} "$prefix/bin/$2" -O2 -I"$prefix/include" "${flags[@]}" -c {}
  "$prefix/bin/ar" rcs "$prefix/lib/lib$1.a" ./*.o*
}

with_cmake() {
  cmake -S "$source" -B . -G Ninja --toolchain "$root/release/zig.cmake" -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR=lib -DBUILD_SHARED_LIBS=OFF -DBUILD_STATIC_LIBS=ON \
    -DBUILD_TESTING=OFF "$@"
  cmake --build . --target install
}

build_zlib() {
  headers zlib.h zconf.h
  archive z cc {adler32,crc32,inffast,inflate,inftrees,zutil}.c
}
build_brotli() {
  headers c/include/brotli
  archive brotli cc c/common/{constants,context,dictionary,platform,shared_dictionary,transform}.c \
    c/dec/{bit_reader,decode,huffman,state}.c
}
build_pcre2() {
  local jit=ON
  [[ $target != macos-* ]] || jit=OFF # memory that runs has rules of its own there, and nothing here can try them
  with_cmake -DPCRE2_SUPPORT_JIT=$jit -DPCRE2_BUILD_{PCRE2GREP,TESTS}=OFF -DPCRE2_SUPPORT_LIB{BZ2,Z,EDIT,READLINE}=OFF
}
build_nghttp2() { with_cmake -DENABLE_LIB_ONLY=ON -DENABLE_DOC=OFF; }

# It loads no configuration and no module: on Windows, anyone could put them where it would look.
build_openssl() {
  local -A platform=([linux-x64]=linux-x86_64 [linux-arm64]=linux-aarch64 [windows-x64]=mingw64
    [macos-arm64]=darwin64-arm64 [macos-x64]=darwin64-x86_64)
  "$source/Configure" "${platform[$target]}" --prefix="$prefix" --libdir=lib --openssldir=/etc/ssl \
    CC="$prefix/bin/cc" AR="$prefix/bin/ar" RANLIB="$prefix/bin/ranlib" CFLAGS=-DOPENSSL_NO_APPLE_CRYPTO_RANDOM \
    no-{shared,module,dso,engine,legacy,autoload-config,apps,docs,tests,makedepend,async,thread-pool,ui-console,http} \
    no-{dtls,quic,sctp,srp,srtp,psk,comp,cmp,cms,ct,ocsp,ts,rfc3779,winstore,gost,ec2m,dsa,ml-dsa,slh-dsa,sm2,sm3,sm4} \
    no-{argon2,aria,bf,blake2,camellia,cast,cmac,idea,md4,mdc2,ocb,rc2,rc4,rmd160,seed,siphash,siv,whirlpool}
  make --silent --jobs "$(nproc)" build_libs
  make --silent install_dev
}

build_curl() {
  local defines=-DNGHTTP2_STATICLIB ipv6=ON
  if [[ $target == macos-* ]]; then
    # With IPv6 on, curl asks for a framework of Apple's SDK, for one call that helps IPv4 addresses through NAT64.
    ipv6=OFF defines+=" -DUSE_IPV6 -DHAVE_SOCKADDR_IN6_SIN6_SCOPE_ID -I$PWD"
    mkdir SystemConfiguration
    printf '#define %s\n' 'CFDictionaryRef void*' 'SCDynamicStoreCopyProxies(store) 0' 'CFRelease(object) (void)0' \
      >SystemConfiguration/SCDynamicStoreCopySpecific.h
  fi
  CFLAGS=$defines with_cmake -DCURL_USE_OPENSSL=ON -DUSE_NGHTTP2=ON -DENABLE_IPV6=$ipv6 \
    -DBUILD_{CURL_EXE,EXAMPLES,LIBCURL_DOCS,MISC_DOCS}=OFF -DPICKY_COMPILER=OFF -DCURL_CA_{BUNDLE,PATH}=none \
    -DCURL_{ZLIB,BROTLI,ZSTD,USE_LIBPSL,USE_LIBSSH2,USE_PKGCONFIG}=OFF -DUSE_LIBIDN2=OFF \
    -DCURL_DISABLE_{DICT,FILE,FTP,GOPHER,IMAP,IPFS,LDAP,LDAPS,MQTT,POP3,RTSP,SMTP,TELNET,TFTP}=ON \
    -DCURL_DISABLE_{ALTSVC,AWS,COOKIES,DOH,HSTS,MIME,NETRC,WEBSOCKETS,OPENSSL_AUTO_LOAD_CONFIG}=ON | tee log
  grep -qx -- '-- Protocols: http https' log # a newer curl may bring another, which needs turning off
}

# In place of musl's allocator, whose one lock doubles the time of a short run. Each probe has a thread, so the cache
# of a thread is kept small. The page size is the largest that a kernel may have.
build_jemalloc() {
  local -A page_bits=([linux-x64]=12 [linux-arm64]=16)
  "$source/configure" --host="${triples[$target]}" CC="$prefix/bin/cc" AR="$prefix/bin/ar" CFLAGS=-g0 \
    --disable-{cxx,doc,libdl,shared,stats} --with-lg-page="${page_bits[$target]}" --with-lg-vaddr=48 \
    --with-malloc-conf=narenas:4,tcache_max:512
  make --silent --jobs "$(nproc)" lib/libjemalloc.a
  cp lib/libjemalloc.a "$prefix/lib/"
}

build_fmt() { headers include/fmt && archive fmt c++ src/format.cc; }
build_pugixml() { headers src/pugi{xml,config}.hpp && archive pugixml c++ -DPUGIXML_NO_XPATH src/pugixml.cpp; }
build_yaml-cpp() {
  headers include/yaml-cpp
  local files=("$source"/src/*.cpp)
  archive yaml-cpp c++ -DYAML_CPP_STATIC_DEFINE -includecstdint "${files[@]#"$source"/}"
}
build_spdlog() {
  headers include/spdlog
  # Zig's Clang cannot evaluate fmt 10's FMT_STRING. It checks a plain literal just as well.
  sed -i 's/ FMT_STRING(format_string)$/ format_string/' "$prefix/include/spdlog/common.h"
}
build_cli11() { headers include/CLI; }
build_cpp-httplib() { headers httplib.h; }
build_nlohmann-json() { headers include/nlohmann; }
build_tl-expected() { headers include/tl; }
build_tomlplusplus() { headers usr/include/toml++; }
build_mustache() { mkdir -p "$prefix/include/kainjow" && cp "$source/mustache.hpp" "$prefix/include/kainjow/"; }

# A library is built again if its pin or its recipe has changed, or one that comes before it.
build_libraries() {
  local name version hash file source stamp=
  mkdir -p "$prefix"/{include,lib,built}
  while read -r name version hash file; do
    source=$work/sources/$name-$version
    unpack "$source" "$hash" "$file"
    stamp=$(sha256sum <<<"$stamp $hash $(declare -f "build_$name")")
    [[ $(cat "$prefix/built/$name" 2>/dev/null) != "$stamp" ]] || continue
    say "building $name $version for $target"
    rm -rf "$prefix/scratch" && mkdir "$prefix/scratch"
    quietly "$prefix/built/$name.log" "$prefix/scratch" "build_$name"
    echo "$stamp" >"$prefix/built/$name"
  done < <(pinned_libraries)
  rm -rf "$prefix/scratch"
}

# The licences, which must go wherever the program goes.
print_notices() {
  local name version file
  echo "mcp-smoke has these libraries built in."
  while read -r name version _; do
    printf '\n\n==== %s %s\n\n' "$name" "$version"
    for file in "$work/sources/$name-$version"/{COPYING,LICEN[SC]E*,deps/*/LICENSE,usr/share/doc/*/copyright}; do
      [[ ! -f $file ]] || cat "$file"
    done
  done < <(pinned_libraries)

  local runtimes=(libcxx/LICENSE.TXT)
  [[ $target != linux-* ]] || runtimes+=(libc/musl/COPYRIGHT)
  [[ $target != windows-* ]] || runtimes+=(libc/mingw/COPYING)
  for file in "${runtimes[@]}"; do
    printf '\n\n==== %s, as Zig %s has it\n\n' "$(basename "$(dirname "$file")")" "$zig_version"
    cat "$work/tools/lib/zig/$file"
  done
}
