// The rows that measure `crdgen build` and the command line's start.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CONFIG_FILE } from '../../generator/config/config.js';
import { clientModule } from '../../generator/emit/clients/names.js';
import { packageVersion } from '../../generator/package.js';
import { type CrdFile, crdFiles } from '../inputs/crds.js';
import { kindFile, kindName, KINDS_GROUP, kindSource, kindSources } from '../inputs/kinds.js';
import { type Cost, node, run, start } from '../process.js';
import { check, costFigures, growth, medians, type Row, scaled } from '../row.js';
import { CRDGEN, peer, program, scratchFolder, scratchProject, textOf } from '../workspace.js';

const KIND_COUNT = 100;
const REBUILD_DEADLINE_MS = 120_000;
/** Lets a watching build finish what follows its writes, so that one edit does not pay for the last. */
const PAUSE_BETWEEN_EDITS_MS = 1000;
const LEAN_TSCONFIG = JSON.stringify({
  compilerOptions: { strict: true, module: 'nodenext', lib: ['es5'], types: [], skipLibCheck: true },
  include: ['schemas'],
});
/** The deployment needs an operator's name. The chart and the installer need that too, and are off by default. */
const EVERY_OUTPUT = 'operator:\n  name: widgets\noutputs:\n  chart: true\n  installer: true\n';

async function buildCrds(files: CrdFile[]): Promise<Cost> {
  const cwd = scratchFolder();
  const cost = await run(node(CRDGEN, 'build', ...files.map(({ file }) => file)), { cwd });
  for (const crd of files.flatMap(({ crds }) => crds)) {
    for (const { name } of crd.spec.versions) {
      const text = textOf(cwd, 'generated', `${clientModule(crd, name)}.ts`);
      check(text.includes(`plural: '${crd.spec.names.plural}'`), `a client for ${crd.metadata.name} ${name}`);
    }
  }
  return cost;
}

async function importWithCdk8s(files: CrdFile[]): Promise<Cost> {
  // One file, because cdk8s writes a group's module anew for each input.
  const cwd = scratchFolder({ 'crds.yaml': files.map(({ file }) => textOf(file)).join('\n---\n') });
  const command = node(peer('cdk8s-cli/bin/cdk8s'), 'import', 'crds.yaml', '--language', 'typescript', '--no-save');
  const cost = await run(command, { cwd, env: { CDK8S_CHECK_UPGRADE: 'false' } });
  for (const { spec } of files.flatMap(({ crds }) => crds)) {
    check(
      textOf(cwd, 'imports', `${spec.group}.ts`).includes(`kind: '${spec.names.kind}'`),
      `cdk8s's ${spec.names.kind}`,
    );
  }
  return cost;
}

function outputsOf(cwd: string, index: number): string[] {
  const name = kindName(index).toLowerCase();
  return [`crds/${KINDS_GROUP}_${name}s.yaml`, `clients/${KINDS_GROUP}/v1/${name}.client.ts`].map((file) =>
    path.join(cwd, 'generated', file),
  );
}

function kindsProject(count: number): string {
  return scratchProject({ ...kindSources(count), [CONFIG_FILE]: EVERY_OUTPUT });
}

async function buildKinds(count: number): Promise<Cost> {
  const cwd = kindsProject(count);
  const cost = await run(node(CRDGEN, 'build'), { cwd });
  const generated = (file: string): string => textOf(cwd, 'generated', file);
  const installer = generated('install.yaml');
  check(generated('deploy/base/kustomization.yaml') !== '', 'a deployment');
  for (let index = 0; index < count; index++) {
    const name = kindName(index).toLowerCase();
    const [ofKind, ofVersion] = [`${KINDS_GROUP}_${name}s`, `${KINDS_GROUP}_v1_${name}`];
    const withFields = [
      ...outputsOf(cwd, index).map((file) => textOf(file)),
      ...[`samples/${ofVersion}.yaml`, `json-schema/${ofVersion}.json`, `docs/${ofKind}.md`].map(generated),
      generated(`chart/templates/crds/${ofKind}.yaml`),
      installer,
    ];
    const withName = [`rbac/${ofKind}.yaml`, `webhooks/${ofKind}.validating.yaml`].map(generated);
    check(
      withFields.every((text) => text.includes(`setting${index}`)) && withName.every((text) => text.includes(name)),
      `every output for ${kindName(index)}`,
    );
  }
  return cost;
}

async function generateSchemas(count: number, ...options: string[]): Promise<Cost> {
  const cwd = scratchProject({ ...kindSources(count), 'tsconfig.json': LEAN_TSCONFIG });
  const generator = peer('ts-json-schema-generator/bin/ts-json-schema-generator.js');
  const args = ['--path', 'schemas/*.ts', '--tsconfig', 'tsconfig.json', '--out', 'out.json', ...options];
  const cost = await run(node(generator, ...args), { cwd });
  const text = textOf(cwd, 'out.json');
  for (let index = 0; index < count; index++)
    check(text.includes(`"setting${index}"`), `a schema of ${kindName(index)}`);
  return cost;
}

async function untilAllHave(files: string[], text: string): Promise<void> {
  const deadline = Date.now() + REBUILD_DEADLINE_MS;
  while (!files.every((file) => textOf(file).includes(text))) {
    check(Date.now() < deadline, `${text} in ${files.join(' and ')}`);
    await sleep(3);
  }
}

export const clients: Row = {
  summary: 'CRD manifests to clients, beside cdk8s import',
  async measure({ runs, crdFolders }) {
    const files = crdFiles(crdFolders);
    const costs = await medians(runs, { crdgen: () => buildCrds(files), 'cdk8s import': () => importWithCdk8s(files) });
    const ratio = costs.crdgen.cpuSeconds / costs['cdk8s import'].cpuSeconds;
    return {
      title: `${files.flatMap(({ crds }) => crds).length} CRDs to clients, samples and docs, with all checks`,
      figures: costFigures(costs),
      targets: [{ label: "share of cdk8s's CPU", measured: ratio, atMost: 0.75 }],
    };
  },
};

export const memory: Row = {
  summary: 'The peak memory of building all the given CRDs at once',
  async measure({ runs, crdFolders }) {
    const files = crdFiles(crdFolders);
    const costs = await medians(runs, { crdgen: () => buildCrds(files) });
    return {
      title: `${files.flatMap(({ crds }) => crds).length} CRDs in one build`,
      figures: costFigures(costs),
      targets: [{ label: 'peak MB', measured: costs.crdgen.peakMegabytes ?? NaN, atMost: 600 }],
    };
  },
};

export const kinds: Row = {
  summary: 'TypeScript kinds to all outputs, beside ts-json-schema-generator',
  async measure(settings) {
    const count = scaled(KIND_COUNT, settings);
    const costs = await medians(settings.runs, {
      crdgen: () => buildKinds(count),
      'ts-json-schema-generator': () => generateSchemas(count),
      'the same with --no-type-check': () => generateSchemas(count, '--no-type-check'),
    });
    const shareOf = (name: keyof typeof costs): number => costs.crdgen.cpuSeconds / costs[name].cpuSeconds;
    return {
      title: `${count} TypeScript kinds to all outputs, with the chart and the installer`,
      figures: costFigures(costs),
      targets: [
        { label: "share of the peer's CPU", measured: shareOf('ts-json-schema-generator'), atMost: 1 },
        { label: 'share of its CPU without a type check', measured: shareOf('the same with --no-type-check') },
      ],
    };
  },
};

export const kindsGrowth: Row = {
  summary: 'The same build with ten times the kinds',
  isLong: true,
  measure: (settings) => growth(settings, [KIND_COUNT, 'kinds'], buildKinds),
};

export const watch: Row = {
  summary: 'One edit under build --watch, beside a cold build',
  async measure(settings) {
    const count = scaled(KIND_COUNT, settings);
    const cwd = kindsProject(count);
    const watcher = start(node(CRDGEN, 'build', '--watch'), { cwd });
    let edits = 0;
    const edit = async (): Promise<Partial<Cost>> => {
      await sleep(PAUSE_BETWEEN_EDITS_MS);
      const [index, field] = [edits % count, `edit${++edits}Done`];
      const started = performance.now();
      fs.writeFileSync(path.join(cwd, kindFile(index)), kindSource(index, field));
      await watcher.during(untilAllHave(outputsOf(cwd, index), field));
      return { wallSeconds: (performance.now() - started) / 1000 };
    };
    try {
      await watcher.during(untilAllHave(outputsOf(cwd, count - 1), `setting${count - 1}`));
      await sleep(PAUSE_BETWEEN_EDITS_MS);
      const costs = await medians(settings.runs, { 'cold build': () => buildKinds(count), 'one edit': edit });
      const ratio = (costs['one edit'].wallSeconds ?? NaN) / (costs['cold build'].wallSeconds ?? NaN);
      return {
        title: `From saving one of ${count} kinds to its new CRD and client`,
        figures: costFigures(costs),
        targets: [{ label: "share of a cold build's wall time", measured: ratio, atMost: 0.15 }],
      };
    } finally {
      await watcher.stop();
    }
  },
};

export const version: Row = {
  summary: 'crdgen --version, beside an empty Node process and one that only runs yargs',
  async measure({ runs }) {
    const empty = path.join(scratchFolder({ 'empty.js': '' }), 'empty.js');
    const costs = await medians(runs, {
      'crdgen --version': async () => {
        const result = await run(node(CRDGEN, '--version'));
        check(result.stdout.includes(packageVersion()), 'the version');
        return result;
      },
      'yargs alone': () => run(node(program('bare-yargs.js'), '--version')),
      'empty Node': () => run(node(empty)),
    });
    const times = (figure: 'cpuSeconds' | 'wallSeconds'): number => {
      const ofYargs = costs['yargs alone'][figure] - costs['empty Node'][figure];
      return (costs['crdgen --version'][figure] - ofYargs) / costs['empty Node'][figure];
    };
    return {
      title: "The command line's start",
      figures: costFigures(costs),
      targets: [
        { label: "times Node's CPU, less what yargs costs", measured: times('cpuSeconds'), atMost: 2 },
        { label: "times Node's wall time, less what yargs costs", measured: times('wallSeconds'), atMost: 2 },
      ],
    };
  },
};
