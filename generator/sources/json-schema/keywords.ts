// One spelling for each keyword: that of 2020-12, of Kubernetes, or the long form of one of ours.
import { suggest } from '../../../lib/core/suggest.js';
import {
  getOwn,
  isJsonObject,
  setOwn,
  type JsonObject,
  type JsonPath,
  type JsonValue,
} from '../../../lib/core/json.js';
import { error, warning, type Diagnostic } from '../../model/diagnostic.js';
import { declaredDraft, isRefAlone } from './drafts.js';
import { locate, type Place } from './place.js';
import { ALIASES, asWords, IGNORED, KEYWORDS, suggestionFor } from './vocabulary.js';

const RULES = 'x-kubernetes-validations';
const RULE_OPTIONS = {
  'x-message': 'message',
  'x-message-expression': 'messageExpression',
  'x-reason': 'reason',
  'x-field-path': 'fieldPath',
  'x-optional-old-self': 'optionalOldSelf',
};
const LIMITS =
  /^((min|max)(imum|Length|Items|Properties)|exclusiveM(in|ax)imum|multipleOf|pattern|format|enum|const|required|uniqueItems)$/;
const IN_PLACE = ['$ref', 'allOf', 'anyOf', 'oneOf', 'if', 'dependentSchemas'];

/** One schema object, without its subschemas' own keywords looked at. */
export class Keywords {
  readonly values: JsonObject = {};
  readonly diagnostics: Diagnostic[] = [];
  /** Where a keyword, or `keyword/index`, was written, if not under that name. */
  private readonly origins = new Map<string, JsonPath>();

  constructor(readonly place: Place) {
    for (const [keyword, value] of Object.entries(place.value as JsonObject)) {
      if (IGNORED.has(keyword)) continue;
      const name = getOwn(ALIASES, keyword) ?? keyword;
      setOwn(this.values, name, value);
      if (name !== keyword) this.origins.set(name, [keyword]);
    }
    if (isRefAlone(place)) dropLimitsBesideRef(this);
    upgradeDynamicRef(this);
    const { draft } = declaredDraft(place);
    if (draft === undefined || draft <= 4) upgradeExclusiveBounds(this);
    if (draft !== 2020) upgradeTuple(this);
    upgradeDependencies(this);
    upgradeUnevaluated(this);
    spellOutShortForms(this);
    gatherRules(this);
    for (const keyword of Object.keys(this.values)) if (!KEYWORDS.has(keyword)) dropUnknown(this, keyword);
  }

  /** The steps from the schema to where this was written. */
  origin(keyword: string, ...rest: JsonPath): JsonPath {
    const ofItem = this.origins.get(`${keyword}/${rest[0]}`);
    return ofItem ? [...ofItem, ...rest.slice(1)] : [...(this.origins.get(keyword) ?? [keyword]), ...rest];
  }

  take(keyword: string): JsonValue | undefined {
    const value = this.values[keyword];
    delete this.values[keyword];
    return value;
  }

  put(keyword: string, value: JsonValue, ...origin: JsonPath): void {
    this.values[keyword] = value;
    this.note(keyword, origin);
  }

  note(key: string, origin: JsonPath): void {
    this.origins.set(key, origin);
  }

  refuse(keyword: string, message: string, hint: string): void {
    this.diagnostics.push(error('unsupported-keyword', locate(this.place, keyword), message, hint));
  }
}

function dropLimitsBesideRef(node: Keywords): void {
  for (const keyword of Object.keys(node.values).filter((each) => LIMITS.test(each))) {
    node.take(keyword);
    const message = `${keyword} has no effect beside $ref in this draft of JSON Schema`;
    const hint = 'Put the $ref in an allOf, or declare draft 2019-09 or later.';
    node.diagnostics.push(warning('ignored-keyword', locate(node.place, keyword), message, hint));
  }
}

/** With one possible target, these are `$ref`. The linker sees to it that there is only one. */
function upgradeDynamicRef(node: Keywords): void {
  for (const keyword of ['$dynamicRef', '$recursiveRef']) {
    const reference = node.take(keyword);
    if (reference === undefined) continue;
    if (node.values.$ref === undefined) node.put('$ref', reference, keyword);
    else node.refuse(keyword, `${keyword} is not supported beside $ref`, 'Put one of them in an allOf.');
  }
}

/** `{minimum: 1, exclusiveMinimum: true}` to `{exclusiveMinimum: 1}`. */
function upgradeExclusiveBounds(node: Keywords): void {
  for (const [bound, exclusive] of [
    ['minimum', 'exclusiveMinimum'],
    ['maximum', 'exclusiveMaximum'],
  ] as const) {
    const isExclusive = node.values[exclusive];
    if (isExclusive === false) node.take(exclusive);
    else if (isExclusive === true && node.values[bound] !== undefined) node.put(exclusive, node.take(bound)!, bound);
  }
}

/** `{items: [A], additionalItems: B}` to `{prefixItems: [A], items: B}`. */
function upgradeTuple(node: Keywords): void {
  const rest = node.take('additionalItems');
  if (!Array.isArray(node.values.items)) return;
  node.put('prefixItems', node.take('items')!, 'items');
  if (rest !== undefined) node.put('items', rest, 'additionalItems');
}

function upgradeDependencies(node: Keywords): void {
  if (!isJsonObject(node.values.dependencies)) return void node.take('dependencies');
  for (const [name, dependency] of Object.entries(node.take('dependencies') as JsonObject)) {
    const keyword = Array.isArray(dependency) ? 'dependentRequired' : 'dependentSchemas';
    if (node.values[keyword] === undefined) node.note(keyword, ['dependencies']);
    const newer = isJsonObject(node.values[keyword]) ? getOwn(node.values[keyword], name) : undefined;
    const areLists = Array.isArray(newer) && Array.isArray(dependency);
    if (newer !== undefined && !areLists) {
      const message = `dependencies and ${keyword} both have an entry for ${JSON.stringify(name)}`;
      node.refuse('dependencies', message, `Join them under ${keyword}, with an allOf.`);
      continue;
    }
    const joined = areLists ? [...new Set([...newer, ...dependency])] : dependency;
    node.values[keyword] = { ...(node.values[keyword] as JsonObject), [name]: joined };
    node.note(`${keyword}/${name}`, ['dependencies', name]);
  }
}

/** Where no other schema speaks of the same value, "unevaluated" is just "additional". */
function upgradeUnevaluated(node: Keywords): void {
  const isAlone = IN_PLACE.every((keyword) => node.values[keyword] === undefined);
  const pairs = [
    ['unevaluatedProperties', 'additionalProperties'],
    ['unevaluatedItems', 'items'],
  ] as const;
  for (const [unevaluated, additional] of pairs) {
    const value = node.take(unevaluated);
    if (value === undefined || node.values[additional] !== undefined) continue;
    const isObject = unevaluated === 'unevaluatedProperties';
    if (value === true || (isAlone && (isObject || !node.values.contains))) node.put(additional, value, unevaluated);
    else if (value === false && isObject) node.values[unevaluated] = false;
    else {
      const message = `${unevaluated} is supported beside $ref, contains, junctors and conditionals only as ${isObject ? 'a boolean' : 'true'}`;
      node.refuse(unevaluated, message, `Use ${additional} in the schema that declares the rest.`);
    }
  }
}

function spellOutShortForms(node: Keywords): void {
  const { values } = node;
  // Unquoted in YAML, the name of the type null is the value null.
  if (Array.isArray(values.type)) values.type = values.type.map((name) => name ?? 'null');
  if (values.type === null) values.type = 'null';
  if (Array.isArray(values.required)) values.required = [...new Set(values.required)];

  const examples = node.take('examples');
  const [example] = Array.isArray(examples) ? examples : [];
  if (example !== undefined && values.example === undefined) node.put('example', example, 'examples');

  for (const keyword of ['x-allow', 'x-kubernetes-list-map-keys']) {
    if (values[keyword] !== undefined) values[keyword] = asWords(values[keyword]);
  }
  for (const keyword of ['x-exactly-one-of', 'x-at-most-one-of', 'x-at-least-one-of']) {
    const names = asWords(values[keyword] ?? null);
    if (Array.isArray(names) && !names.some(Array.isArray)) values[keyword] = [names];
  }
  const column = values['x-print-column'];
  if (column === false) node.take('x-print-column');
  else if (column === true) values['x-print-column'] = {};
  else if (typeof column === 'string') values['x-print-column'] = { name: column };
}

/** `x-rule` takes an expression, a whole rule or a list of either; `x-message` and its kin go with a lone one. */
function gatherRules(node: Keywords): void {
  for (const keyword of ['x-rule', 'x-rules']) {
    const written = node.take(keyword);
    if (written === undefined) continue;
    const rules = [node.values[RULES] ?? []].flat();
    for (const [index, rule] of [written].flat().entries()) {
      node.note(`${RULES}/${rules.length}`, Array.isArray(written) ? [keyword, index] : [keyword]);
      rules.push(typeof rule === 'string' ? { rule: rule.trim() } : rule);
    }
    node.values[RULES] = rules;
  }
  for (const [keyword, option] of Object.entries(RULE_OPTIONS)) {
    const value = node.take(keyword);
    if (value === undefined) continue;
    const [rule, second] = [node.values[RULES] ?? []].flat();
    if (isJsonObject(rule) && second === undefined) node.values[RULES] = [{ ...rule, [option]: value }];
    else node.refuse(keyword, `${keyword} needs exactly one x-rule beside it`, `Write each rule as {rule, ${option}}.`);
  }
}

function dropUnknown(node: Keywords, keyword: string): void {
  const value = node.take(keyword);
  const at = locate(node.place, keyword);
  const message = `unknown keyword ${keyword}`;
  const isField = isJsonObject(value) && (typeof value.type === 'string' || typeof value.$ref === 'string');
  const suggestion = suggestionFor(keyword);
  const isVendors = keyword.startsWith('x-');
  if (suggestion) node.diagnostics.push(error('unknown-keyword', at, message, suggest(suggestion)));
  else if (keyword.startsWith('x-kubernetes-'))
    node.diagnostics.push(error('unknown-keyword', at, message, 'The API server does not have it.'));
  else if (isVendors) return;
  else if (isField)
    node.diagnostics.push(error('unknown-keyword', at, message, 'If it is a field, move it under properties.'));
  else
    node.diagnostics.push(
      warning('ignored-keyword', at, `${message} has no effect`, 'Remove it, or start its name with x-.'),
    );
}
