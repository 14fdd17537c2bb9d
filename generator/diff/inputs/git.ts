// Reads files from a commit, without touching the checkout or the index.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Document } from '../../files/documents.js';
import { parseManifests } from '../../files/manifests.js';
import { DATA_EXTENSIONS, hasExtension } from '../../files/find.js';
import { decodeText } from '../../files/read.js';
import { error, UsageError } from '../../model/diagnostic.js';

/** Of all the files on one side together. */
const MAX_GIT_BYTES = 512 * 1024 * 1024;
const DEEPEN =
  'Fetch the history with "git fetch --unshallow", or in GitHub Actions set "fetch-depth: 0" on actions/checkout.';

export class Repository {
  /** The working folder's path from the repository's root, with a final slash unless it is empty. */
  private readonly prefix: string;

  constructor(private readonly cwd: string) {
    const { stdout, stderr, ok } = this.git(['rev-parse', '--show-prefix']);
    if (!ok) {
      throw new UsageError(
        error(
          'git-failed',
          undefined,
          `git cannot read this folder: ${stderr}`,
          'Run crdgen inside the repository, or compare two paths.',
        ),
      );
    }
    this.prefix = stdout.toString().replace(/\n$/, '');
  }

  commitOf(ref: string): string {
    const { stdout, ok } = this.git(['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`]);
    if (ok) return stdout.toString().trim();
    const branch = ref.replace(/^origin\//, '');
    const fetch = `Check its spelling, or fetch it: git fetch origin ${branch}:refs/remotes/origin/${branch}`;
    const isShallow = this.isShallow();
    const message = `git knows no commit "${ref}"${isShallow ? ' in this shallow clone' : ''}`;
    throw new UsageError(error('unknown-ref', undefined, message, isShallow ? `${fetch}\n${DEEPEN}` : fetch));
  }

  /** Where the current branch left `ref`. */
  mergeBase(ref: string): string {
    const { stdout, ok } = this.git(['merge-base', this.commitOf(ref), this.commitOf('HEAD')]);
    if (ok) return stdout.toString().trim();
    if (this.isShallow()) {
      throw new UsageError(
        error('shallow-clone', undefined, `this shallow clone lacks the commit where HEAD left ${ref}`, DEEPEN),
      );
    }
    const hint = `Compare with its tip instead: crdgen diff ${ref}:PATH PATH`;
    throw new UsageError(error('no-merge-base', undefined, `HEAD and ${ref} have no history in common`, hint));
  }

  /** `relative`, which starts at the working folder, as a path from the repository's root. */
  fromRoot(relative: string): string {
    return path.posix.join(this.prefix, relative.replaceAll(path.sep, '/'));
  }

  /** The documents in a file or folder of `commit`, named `<label>:<path>`. Nothing if there is no such path. */
  documentsAt(commit: string, fromRoot: string, label: string): Document[] | undefined {
    const target = path.posix.normalize(fromRoot).replace(/\/$/, '');
    const listing = this.git([
      '--literal-pathspecs',
      'ls-tree',
      '-r',
      '-z',
      '--name-only',
      '--full-tree',
      commit,
      '--',
      target,
    ]);
    const names = listing.stdout.toString().split('\0').filter(Boolean);
    if (names.length === 0) return undefined;
    const isPassedOver = (name: string): boolean =>
      path.posix
        .relative(`/${target}`, `/${name}`)
        .split('/')
        .some((part) => part.startsWith('.') || part === 'node_modules');
    const files = names.filter(
      (name) => name === target || (hasExtension(name, DATA_EXTENSIONS) && !isPassedOver(name)),
    );
    const contents = this.contentsOf(files.map((name) => `${commit}:${name}`));
    return files.flatMap((name, i) => {
      const file = `${label}:${name}`;
      const bytes = contents[i];
      if (bytes) return [...parseManifests(decodeText(bytes, file), file)];
      throw new UsageError(
        error('git-failed', { file }, 'git has no file there: it may be a link that leads out of the repository'),
      );
    });
  }

  has(commit: string, fromRoot: string): boolean {
    return this.git(['cat-file', '-e', `${commit}:${path.posix.normalize(fromRoot).replace(/^\.\/?$/, '')}`]).ok;
  }

  /** Writes all of `commit` to a temporary folder, for `use` to read. It gets that folder, and the working folder's twin. */
  withFilesOf<T>(commit: string, use: (root: string, cwd: string) => T): T {
    const scratch = mkdtempSync(path.join(os.tmpdir(), 'crdgen-diff-'));
    try {
      const [root, cwd] = [path.join(scratch, 'tree'), path.join(scratch, 'tree', this.prefix)];
      mkdirSync(cwd, { recursive: true });
      const gitDir = this.git(['rev-parse', '--absolute-git-dir']).stdout.toString().trim();
      const elsewhere = ['-C', root, '--git-dir', gitDir, '--work-tree', root, '-c', 'core.sparseCheckout=false'];
      const ownIndex = { GIT_INDEX_FILE: path.join(scratch, 'index') };
      const { ok, stderr } = this.git(
        [...elsewhere, 'read-tree', '--reset', '-u', '--no-recurse-submodules', commit],
        '',
        ownIndex,
      );
      if (!ok) throw new UsageError(error('git-failed', undefined, `git cannot read the files: ${stderr}`));
      return use(root, cwd);
    } finally {
      rmSync(scratch, { recursive: true, force: true });
    }
  }

  ignores(file: string): boolean {
    return this.git(['check-ignore', '--quiet', '--', file]).ok;
  }

  private contentsOf(objects: string[]): (Buffer | undefined)[] {
    const { stdout, stderr, ok } = this.git(
      ['cat-file', '--batch', '--follow-symlinks'],
      objects.map((name) => `${name}\n`).join(''),
    );
    if (!ok) throw new UsageError(error('git-failed', undefined, `git cannot read the files: ${stderr}`));
    let offset = 0;
    return objects.map(() => {
      const start = stdout.indexOf('\n', offset) + 1;
      const header = stdout.toString('utf8', offset, start - 1);
      const size = /^(?:\w+ )?\w+ (\d+)$/.exec(header)?.[1];
      offset = size === undefined ? start : start + Number(size) + 1;
      return size !== undefined && header.includes(' blob ') ? stdout.subarray(start, offset - 1) : undefined;
    });
  }

  private isShallow(): boolean {
    return this.git(['rev-parse', '--is-shallow-repository']).stdout.toString().trim() === 'true';
  }

  private git(args: string[], input = '', variables = {}): { stdout: Buffer; stderr: string; ok: boolean } {
    const env = { ...process.env, ...variables };
    const result = spawnSync('git', args, { cwd: this.cwd, env, input, maxBuffer: MAX_GIT_BYTES });
    const code = (result.error as NodeJS.ErrnoException | undefined)?.code;
    if (code === 'ENOBUFS') {
      const message = `the files are larger than the limit of ${MAX_GIT_BYTES / 1024 / 1024} MiB`;
      throw new UsageError(error('git-failed', undefined, message, 'Name the folder that holds the CRDs.'));
    }
    if (result.error && code !== 'EPIPE') {
      throw new UsageError(
        error(
          'git-failed',
          undefined,
          `git cannot be run: ${result.error.message}`,
          'Install git, or compare two paths.',
        ),
      );
    }
    return { stdout: result.stdout, stderr: result.stderr.toString().trim(), ok: result.status === 0 };
  }
}
