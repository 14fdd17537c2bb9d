import { execFileSync } from 'node:child_process';
import { writeFiles } from '../../support/project.js';

export function git(cwd: string, ...args: string[]) {
  const settings = ['user.name=test', 'user.email=test@example.com', 'commit.gpgsign=false'].flatMap((setting) => [
    '-c',
    setting,
  ]);
  return execFileSync('git', [...settings, ...args], { cwd, encoding: 'utf8', stdio: 'pipe' });
}

export function commit(cwd: string, files: Record<string, string>) {
  writeFiles(cwd, files);
  git(cwd, 'add', '--all');
  git(cwd, 'commit', '--message=change');
}
