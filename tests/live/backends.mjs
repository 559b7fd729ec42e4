// Real back ends, with a little data in each. Each gives `start`, `stop`, and `dump`, which returns all its data.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { until } from '../support/smoke.mjs';

export const PASSWORD = 'Madeup-4q9w-pass';
/** It is in every back end's data, so a report that has it holds content. */
export const CONTENT = 'Quillfeather';

const output = (command, args, options) => execFileSync(command, args, { encoding: 'utf8', stdio: 'pipe', ...options });

function isListening(port) {
  return new Promise((resolve) => {
    const socket = net.connect(port, '127.0.0.1', () => resolve(Boolean(socket.destroy())));
    socket.on('error', () => resolve(false));
  });
}

function daemon(t, [command, ...args], isReady) {
  let child;
  async function stop() {
    if (child?.exitCode !== null) return;
    child.kill('SIGINT');
    await once(child, 'exit');
  }
  t.after(stop);
  return {
    stop,
    async start() {
      child = spawn(command, args, { stdio: 'ignore' });
      await until(isReady);
    },
  };
}

export async function postgres(t, folder) {
  // PostgreSQL refuses to run as root, which we seem to be in our namespace.
  const asUser = ['--map-user=1000', '--map-group=1000'];
  const [data, passwordFile] = [path.join(folder, 'data'), path.join(folder, 'password')];
  fs.writeFileSync(passwordFile, PASSWORD);
  output('unshare', [...asUser, 'initdb', '-D', data, '-U', 'app', '--pwfile', passwordFile, '-A', 'scram-sha-256', '--no-sync']);
  const url = `postgresql://app:${PASSWORD}@127.0.0.1:5432/postgres`;
  const isReady = () => {
    try {
      return output('pg_isready', ['-h', '127.0.0.1', '-U', 'app']);
    } catch {
      return false;
    }
  };
  const server = daemon(t, ['unshare', ...asUser, 'postgres', '-D', data, '-h', '127.0.0.1', '-k', ''], isReady);
  await server.start();
  output('psql', [url, '-c', `create table authors (id int primary key, name text); insert into authors values (1, '${CONTENT}')`]);
  // pg_dump fences its output with a random key.
  return { ...server, url, dump: () => output('pg_dump', [url]).replace(/^\\(un)?restrict .*/gm, '') };
}

export async function valkey(t, folder) {
  const cli = (...args) => output('valkey-cli', ['--no-auth-warning', '-a', PASSWORD, ...args]);
  const command = ['valkey-server', '--bind', '127.0.0.1', '--requirepass', PASSWORD, '--dir', folder];
  const server = daemon(t, command, () => isListening(6379));
  await server.start();
  cli('mset', 'author:1', CONTENT, 'author:2', 'Bo');
  const dump = () => cli('keys', '*').trim().split('\n').sort().map((key) => [key, cli('get', key), cli('ttl', key)]);
  return { ...server, url: `redis://:${PASSWORD}@127.0.0.1:6379`, dump };
}

/** Stopping a folder moves `vital`, a part of it, away. */
function filesIn(root, vital) {
  const entry = (name) => [name, fs.statSync(path.join(root, name)).isFile() && fs.readFileSync(path.join(root, name), 'base64')];
  return {
    root,
    stop: () => fs.renameSync(path.join(root, vital), `${root}.away`),
    dump: () => fs.readdirSync(root, { recursive: true }).sort().map(entry),
  };
}

export function files(t, folder) {
  const root = path.join(folder, 'shelf');
  fs.mkdirSync(path.join(root, 'drafts'), { recursive: true });
  fs.writeFileSync(path.join(root, 'authors.md'), `# Authors\n\n${CONTENT}\n`);
  fs.writeFileSync(path.join(root, '.env'), `PASSWORD=${PASSWORD}\n`);
  return filesIn(root, '');
}

export function git(t, folder) {
  const { root } = files(t, folder);
  const env = { PATH: process.env.PATH, HOME: folder };
  const run = (...args) => output('git', ['-c', 'user.name=Bo', '-c', 'user.email=bo@example.test', ...args], { cwd: root, env });
  run('init', '--initial-branch=main');
  run('add', 'authors.md');
  run('commit', '--message', `Add ${CONTENT}`);
  // `git status` may refresh the times in the index, so what the index holds is dumped in its place.
  const { stop, dump } = filesIn(root, '.git');
  return { root, stop, dump: () => [run('ls-files', '--stage'), dump().filter(([name]) => name !== '.git/index')] };
}
