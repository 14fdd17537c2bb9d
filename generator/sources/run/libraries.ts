// Asks a schema's own library for JSON Schema, and has it mark what that leaves out. It runs beside the user's code.
import type { JsonObject } from '../../../lib/core/json.js';
import { REFINED, UNFIT, type Converted } from './messages.js';

type Json = Record<string, unknown>;
type Convert = (schema: unknown, options: Json) => Json;
/** Imports a package as the source would. */
type Load = (specifier: string) => Promise<Record<string, unknown>>;

interface Standard {
  vendor: string;
  jsonSchema?: { input(options: { target: string; libraryOptions?: Json }): Json };
}

export class NotConvertible extends Error {
  constructor(
    message: string,
    readonly hint: string,
  ) {
    super(message);
  }
}

const target = 'draft-2020-12';
/** In one constant's JSON Schema. The libraries write a schema out again for each of its uses. */
const MAX_OBJECTS = 200_000;

/** JSON Schema has no flags, and RE2 takes them inline. */
function patternOf({ source, flags }: { source: string; flags?: string }): string {
  const inline = flags?.replace(/[^ims]/g, '');
  return inline ? `(?${inline})${source}` : source;
}

function withPatterns(json: Json, patterns: string[]): void {
  for (const pattern of patterns) {
    if (json.pattern === undefined || json.pattern === pattern) json.pattern = pattern;
    else json.allOf = [...((json.allOf as Json[] | undefined) ?? []), { pattern }];
  }
}

interface ZodNode {
  _zod: {
    def: { type?: string; check?: string; format?: string; pattern?: RegExp; coerce?: true; checks?: ZodNode[] };
  };
}

const ZOD_UNFIT = /^(bigint|symbol|date|nan|map|set|function|file|promise)$/;
const ZOD_KEYWORDS = /^(greater_than|less_than|multiple_of|number_format|m(in|ax)_length|length_equals|describe|meta)$/;
/** Their patterns, if they have any, are only a first check. */
const ZOD_CODED_FORMATS = /^(url|jwt|iban|credit_card)$/;
const ZOD_NAMES: Json = { custom: 'a refinement', overwrite: 'a change such as trim()' };

function markZod({ zodSchema, jsonSchema: json }: { zodSchema: ZodNode; jsonSchema: Json }): void {
  const { def } = zodSchema._zod;
  if (def.type === 'date' && def.coerce) Object.assign(json, { type: 'string', format: 'date-time' });
  else if (ZOD_UNFIT.test(def.type!)) json[UNFIT] = def.type;
  else if (def.type === 'undefined' || def.type === 'void') json.not = {};
  else if (def.type === 'pipe' || def.type === 'transform') json[REFINED] = 'a transform or pipe';

  for (const { check, format, pattern } of [def, ...(def.checks ?? []).map((each) => each._zod.def)]) {
    if (check === undefined || (ZOD_KEYWORDS.test(check) && def.type !== 'date')) continue;
    if (check !== 'string_format') json[REFINED] = ZOD_NAMES[check] ?? `the check ${check}`;
    else if (!pattern || ZOD_CODED_FORMATS.test(format!)) json[REFINED] = `the format ${format}`;
    for (const holder of pattern ? [json, ...((json.allOf as Json[] | undefined) ?? [])] : []) {
      if (holder.pattern === pattern!.source) holder.pattern = patternOf(pattern!);
    }
  }
}

interface ValibotStep {
  valibotAction: { type: string; requirement?: unknown };
  valibotSchema: { type: string };
  jsonSchema: Json;
  errors?: string[];
}

const VALIBOT_ONLY_TYPES = ['brand', 'flavor', 'readonly'];
const VALIBOT_UNFIT = /^(bigint|symbol|date|nan|map|set|function|file|blob|promise|instance)$/;

const VALIBOT_OPTIONS = {
  errorMode: 'ignore',
  ignoreActions: VALIBOT_ONLY_TYPES,
  overrideAction({ valibotAction: { type, requirement }, jsonSchema: json, errors }: ValibotStep): void {
    if (requirement instanceof RegExp) {
      if (json.pattern === requirement.source) delete json.pattern;
      withPatterns(json, [patternOf(requirement)]);
      // It has no seconds, which `date-time` demands.
      if (type === 'iso_date_time') delete json.format;
    } else if (errors || type === 'url') json[REFINED] = `the action ${type}`;
  },
  overrideSchema({ valibotSchema: { type }, jsonSchema: json, errors }: ValibotStep): void {
    if (type === 'loose_object') json.additionalProperties = true;
    else if (type === 'undefined' || type === 'void') json.not = {};
    else if (VALIBOT_UNFIT.test(type)) json[UNFIT] = type;
    else if (errors) json[REFINED] = `the schema ${type}`;
  },
};

/** Valibot's converter stops at a pipe's first transformation or second schema, and tells no hook. */
function hasLaterStage(node: unknown, seen = new Set<unknown>()): boolean {
  if (typeof node !== 'object' || node === null || seen.has(node)) return false;
  seen.add(node);
  const { pipe } = node as { pipe?: { kind: string; type: string }[] };
  const isStage = ({ kind, type }: { kind: string; type: string }): boolean =>
    kind === 'schema' || (kind === 'transformation' && !VALIBOT_ONLY_TYPES.includes(type));
  if (Array.isArray(pipe) && pipe.slice(1).some(isStage)) return true;
  return Object.values(node).some((inner) => hasLaterStage(inner, seen));
}

interface ArkLoss {
  code: string;
  base: Json;
  pattern?: string;
}

const ARK_NAMES: Json = { predicate: 'a narrow() or a keyword with code', morph: 'a morph' };

function markArk({ code, base, pattern }: ArkLoss): Json | undefined {
  if (code === 'defaultValue') return undefined;
  if (/^(date|proto|domain|unit)$/.test(code)) return { ...base, [UNFIT]: code === 'date' ? code : 'this type' };
  if (code !== 'patternIntersection') return { ...base, [REFINED]: ARK_NAMES[code] ?? `the constraint ${code}` };
  const json = { ...base };
  withPatterns(json, [pattern!]);
  return json;
}

const OPTIONS = new Map<string, Json>([
  ['zod', { unrepresentable: 'any', override: markZod }],
  ['valibot', VALIBOT_OPTIONS],
  ['arktype', { fallback: { default: markArk } }],
]);

async function ofStandard(schema: object, { vendor, jsonSchema }: Standard, load: Load): Promise<Json> {
  const libraryOptions = OPTIONS.get(vendor);
  if (jsonSchema) return jsonSchema.input({ target, libraryOptions });
  if ('_zod' in schema) {
    return ((await load('zod/v4/core')).toJSONSchema as Convert)(schema, { target, io: 'input', ...libraryOptions });
  }
  if (vendor !== 'valibot') {
    const hint = vendor === 'zod' ? 'Use zod 4.' : 'Use a release of the library that has Standard JSON Schema.';
    throw new NotConvertible(`is a schema of ${vendor} that gives no JSON Schema`, hint);
  }
  const converter = await load('@valibot/to-json-schema').catch(() => {
    throw new NotConvertible("needs Valibot's converter", 'Run npm install -D @valibot/to-json-schema.');
  });
  const json = (converter.toJsonSchema as Convert)(schema, { target, typeMode: 'input', ...libraryOptions });
  return hasLaterStage(schema) ? { [REFINED]: 'a transformation', ...json } : json;
}

/** TypeBox's schemas are JSON Schema already, but for these. */
function markTypeBox(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const node = value as Json;
  if ('~refine' in node) return { ...node, [REFINED]: 'a refinement' };
  const kind = (value as Record<symbol, unknown>)[Symbol.for('TypeBox.Kind')] ?? node['~kind'];
  if (typeof kind !== 'string') return value;
  if (kind === 'Undefined' || kind === 'Void') return { not: {} };
  if (/^(BigInt|Date|Uint8Array|Symbol|Function|Constructor|Promise)$/.test(kind)) return { [UNFIT]: kind };
  if (kind !== 'RegExp') return value;
  const { source, flags, ...rest } = node as { source: string; flags: string };
  return { ...rest, type: 'string', pattern: patternOf({ source, flags }) };
}

export async function convert(schema: unknown, load: Load): Promise<Converted> {
  const node = Object(schema) as Json;
  const standard = node['~standard'] as Standard | undefined;
  const isJsonSchema = Symbol.for('TypeBox.Kind') in node || '~kind' in node;
  if (!standard && !isJsonSchema) {
    throw new NotConvertible('is not a schema', 'Make it with zod, Valibot, ArkType or TypeBox.');
  }
  let objects = 0;
  const text = JSON.stringify(isJsonSchema ? node : await ofStandard(node, standard!, load), (_key, value: unknown) => {
    if (typeof value === 'object' && value !== null && ++objects > MAX_OBJECTS) {
      const hint = 'Repeat fewer large schemas, or make a part free-form.';
      throw new NotConvertible(`gives a JSON Schema past the limit of ${MAX_OBJECTS} objects and lists`, hint);
    }
    return isJsonSchema ? markTypeBox(value) : value;
  });
  return { jsonSchema: JSON.parse(text) as JsonObject, validates: standard !== undefined };
}
