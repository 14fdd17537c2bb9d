// Reads and merges kubeconfig files as kubectl does.
import path from 'node:path';
import { isJsonObject } from '../../../core/json.js';
import { ConfigError, messageOf } from '../errors.js';
import { readTextFile, type Access, type ClusterEntry, type UserEntry } from './access.js';

interface ContextEntry {
  cluster?: string;
  user?: string;
  namespace?: string;
}

type Fields = Record<string, unknown>;

const TEXT_FIELD =
  /^(server|token|tokenFile|username|password|as|as-uid|cluster|user|namespace|command|(client|certificate|tls|proxy)-.*)$/;
const LIST_FIELD = /^(args|env|as-groups|extensions)$/;
const PATH_FIELD = /^(certificate-authority|client-certificate|client-key|tokenFile)$/;
const BOOLEAN_FIELD = /^(insecure-skip-tls-verify|disable-compression|provideClusterInfo)$/;

/** The first file to set the current context, or to define a name, wins. */
export async function accessFromFiles(files: readonly string[], contextName: string | undefined): Promise<Access> {
  const clusters = new Map<string, ClusterEntry>();
  const users = new Map<string, UserEntry>();
  const contexts = new Map<string, ContextEntry>();
  for (const file of files) {
    const config = await parseFile(file);
    if (typeof config['current-context'] === 'string') contextName ||= config['current-context'];
    addEntries(clusters, config, 'cluster', file);
    addEntries(users, config, 'user', file);
    addEntries(contexts, config, 'context', file);
  }

  const source = files.join(path.delimiter);
  if (!contextName) {
    throw new ConfigError(
      contexts.size === 0
        ? `No credentials: the kubeconfig ${source} has no contexts.`
        : `The kubeconfig ${source} has no current context. Choose one of: ${[...contexts.keys()].join(', ')}.`,
    );
  }
  const find = <Entry>(entries: Map<string, Entry>, kind: string, name = ''): Entry => {
    const entry = entries.get(name);
    if (entry) return entry;
    const known = [...entries.keys()].join(', ') || 'none';
    throw new ConfigError(`The kubeconfig ${source} has no ${kind} named "${name}". It has: ${known}.`);
  };
  const context = find(contexts, 'context', contextName);
  return {
    cluster: find(clusters, 'cluster', context.cluster),
    // A context for `kubectl proxy` often names a user that does not exist.
    user: users.get(context.user ?? '') ?? {},
    namespace: context.namespace || 'default',
    origin: `context "${contextName}" of ${source}`,
  };
}

async function parseFile(file: string): Promise<Fields> {
  const text = readTextFile(file, 'the kubeconfig');
  const config = parsedAsJson(text) ?? (await parseYaml(text, file));
  if (!isJsonObject(config)) throw new ConfigError(`${file}: a kubeconfig must be a YAML mapping.`);
  return config;
}

/** Programs often write a kubeconfig as JSON, which spares loading the YAML parser. */
function parsedAsJson(text: string): unknown {
  try {
    return JSON.parse(text, (_key, value: unknown) =>
      ['number', 'boolean'].includes(typeof value) ? String(value) : value,
    );
  } catch {
    return undefined;
  }
}

async function parseYaml(text: string, file: string): Promise<unknown> {
  const { LineCounter, parseDocument } = await import('yaml');
  const lineCounter = new LineCounter();
  // Scalars stay text, so that a token of digits survives. Pretty errors would quote a line, credentials and all.
  const document = parseDocument(text, {
    schema: 'failsafe',
    customTags: ['null'],
    merge: true,
    uniqueKeys: false,
    prettyErrors: false,
    logLevel: 'error',
    lineCounter,
  });
  const problem = document.errors.find(({ code }) => code !== 'MULTIPLE_DOCS');
  if (problem) {
    const { line, col } = lineCounter.linePos(problem.pos[0]);
    const cause = problem.code.toLowerCase().replaceAll('_', ' ');
    throw new ConfigError(`${file}:${line}:${col}: the kubeconfig is not valid YAML (${cause}).`);
  }
  try {
    return document.toJS() ?? {};
  } catch (error) {
    throw new ConfigError(`${file}: the kubeconfig is not valid YAML (${messageOf(error)}).`);
  }
}

function addEntries(entries: Map<string, object>, config: Fields, kind: string, file: string): void {
  const list = config[`${kind}s`] ?? [];
  if (!Array.isArray(list)) throw new ConfigError(`${file}: "${kind}s" must be a list.`);
  for (const item of list) {
    if (!isJsonObject(item)) throw new ConfigError(`${file}: each of "${kind}s" must be a mapping.`);
    const name = String(item.name ?? '');
    if (!entries.has(name)) entries.set(name, readFields(item[kind] ?? {}, `${kind} "${name}"`, file));
  }
}

/** Checks the fields' types, drops empty ones, and resolves paths against the file's folder. */
function readFields(entry: unknown, place: string, file: string): Fields {
  if (!isJsonObject(entry)) throw new ConfigError(`${file}: ${place} must be a mapping.`);
  const readField = (key: string, value: unknown): unknown => {
    const wrongType = (type: string): Error => new ConfigError(`${file}: "${key}" of ${place} must be ${type}.`);
    if (key === 'exec') return readFields(value, `"exec" of ${place}`, file);
    if (BOOLEAN_FIELD.test(key)) return /^(true|yes|on|y)$/i.test(String(value));
    if (LIST_FIELD.test(key) && !Array.isArray(value)) throw wrongType('a list');
    if (!TEXT_FIELD.test(key)) return value;
    if (typeof value !== 'string') throw wrongType('text');
    const isPath = PATH_FIELD.test(key) || (key === 'command' && path.basename(value) !== value);
    return isPath ? path.resolve(path.dirname(file), value) : value;
  };
  const given = Object.entries(entry).filter(([, value]) => value !== null && value !== '');
  return Object.fromEntries(given.map(([key, value]) => [key, readField(key, value)]));
}
