// Turns the arguments of `diff` into two sets of CRDs.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { CustomResourceDefinition } from '../../../lib/validator/crd.js';
import type { Document } from '../../files/documents.js';
import { parseManifests, readManifests } from '../../files/manifests.js';
import { DATA_EXTENSIONS, findFiles } from '../../files/find.js';
import { error, UsageError } from '../../model/diagnostic.js';
import type { Pair } from '../finding.js';
import type { ClusterAddress } from './cluster.js';
import { definitionsIn, type Definition } from './definitions.js';
import { Repository } from './git.js';
import { rendered } from './render.js';

export interface Surroundings {
  cwd: string;
  kubeconfig?: string | undefined;
  /** The text that `-` stands for. */
  input?: string | undefined;
  /** The command that turns a path into manifests. */
  render?: string | undefined;
}

/** `cluster:` and `cluster:CONTEXT` name a cluster, and so does `cluster` where there is no such path. */
export function clusterIn(side: string, { cwd, kubeconfig }: Surroundings): ClusterAddress | undefined {
  if (side === 'cluster') return existsSync(path.resolve(cwd, side)) ? undefined : { kubeconfig };
  return side.startsWith('cluster:') ? { kubeconfig, context: side.slice('cluster:'.length) || undefined } : undefined;
}

/** The documents of a file, a folder, a `REF:PATH` or `-`. */
export function documentsOf(side: string, surroundings: Surroundings): Document[] {
  const { cwd, input, render } = surroundings;
  if (side === '-' && input !== undefined) return [...parseManifests(input, '<stdin>')];
  const local = path.resolve(cwd, side);
  const [, ref, file] = /^([^:]+):(.*)$/s.exec(side) ?? [];
  if (ref === undefined || existsSync(local) || path.isAbsolute(side))
    return render ? rendered(render, local, cwd, side) : findFiles([local], DATA_EXTENSIONS).flatMap(readManifests);
  if (file!.startsWith('//')) {
    throw new UsageError(
      error('unreadable-input', { file: side }, 'crdgen does not fetch URLs', 'Download the file, and name it.'),
    );
  }
  const repository = new Repository(cwd);
  const commit = repository.commitOf(ref);
  // As in git, the path starts at the root unless it starts with a dot. Failing that, it may start here.
  const places = /^\.\.?(\/|$)/.test(file!) ? [repository.fromRoot(file!)] : [file!, repository.fromRoot(file!)];
  for (const place of places) {
    const documents = documentsAt(repository, commit, place, ref, surroundings);
    if (documents) return documents;
  }
  throw new UsageError(
    error(
      'path-not-in-ref',
      undefined,
      `${ref} has no file or folder "${file}"`,
      `See what it has with: git ls-tree -r --name-only ${ref}`,
    ),
  );
}

function documentsAt(
  repository: Repository,
  commit: string,
  fromRoot: string,
  label: string,
  { render }: Surroundings,
): Document[] | undefined {
  if (!render) return repository.documentsAt(commit, fromRoot, label);
  if (!repository.has(commit, fromRoot)) return undefined;
  // An overlay reaches outside its folder, so it needs the whole commit.
  return repository.withFilesOf(commit, (root, cwd) =>
    rendered(render, path.join(root, fromRoot), cwd, `${label}:${fromRoot}`),
  );
}

export async function readSides(sides: Pair<string>, surroundings: Surroundings): Promise<Pair<Definition[]>> {
  const read = (side: string): Definition[] | undefined =>
    clusterIn(side, surroundings) ? undefined : definitionsIn(documentsOf(side, surroundings));
  const [old, next] = [read(sides.old), read(sides.new)];
  const installed = (side: string, others: Definition[] | undefined): Promise<Definition[]> =>
    installedLike(clusterIn(side, surroundings)!, others);
  return { old: old ?? (await installed(sides.old, next)), new: next ?? (await installed(sides.new, old)) };
}

/** A cluster has many CRDs that are no concern of the other side. */
export async function installedLike(address: ClusterAddress, others: Definition[] | undefined): Promise<Definition[]> {
  const { installedDefinitions } = await import('./cluster.js');
  return installedDefinitions(address, (crd) => !others || counterpartOf(crd, others) !== undefined);
}

/** The CRDs in `target` now, and where the current branch left `base`. A path that is new there has none. */
export function readSinceBase(base: string, target: string, surroundings: Surroundings): Pair<Definition[]> {
  const { cwd } = surroundings;
  const repository = new Repository(cwd);
  const commit = repository.mergeBase(base);
  const local = path.resolve(cwd, target);
  if (!existsSync(local)) {
    throw new UsageError(
      error(
        'no-crds',
        { file: local },
        'there is no such file or folder',
        'Run "crdgen build" first, or name where the CRDs are: crdgen diff --base REF PATH',
      ),
    );
  }
  const fromRoot = repository.fromRoot(path.relative(cwd, local));
  if (fromRoot.split('/')[0] === '..')
    throw new UsageError(error('path-not-in-ref', { file: local }, 'this path is outside the repository'));
  const before = documentsAt(repository, commit, fromRoot, commit.slice(0, 12), surroundings);
  if (!before && repository.ignores(local)) {
    throw new UsageError(
      error(
        'path-not-in-ref',
        { file: local },
        'git ignores this path, so no commit has CRDs to compare with',
        'Commit the generated CRDs.',
      ),
    );
  }
  return { old: definitionsIn(before ?? []), new: definitionsIn(documentsOf(local, surroundings)) };
}

/** The CRD of the same name, or else of the same kind under another plural. */
export function counterpartOf(crd: CustomResourceDefinition, others: Definition[]): Definition | undefined {
  const isSameKind = ({ crd: { spec } }: Definition): boolean =>
    spec.group === crd.spec.group && spec.names.kind === crd.spec.names.kind;
  return others.find((other) => other.crd.metadata.name === crd.metadata.name) ?? others.find(isSameKind);
}
