// Which tags a type hands down to one that is made from it.
import { escapeFieldName } from '../../../../lib/validator/cel/field-names.js';
import { warning, type Diagnostic } from '../../../model/diagnostic.js';
import type { SourceSchema } from '../../../model/schema.js';
import type { Doc } from '../tags/doc.js';
import type { Annotation } from '../types/type.js';

const RULES = 'x-kubernetes-validations';
const GROUPS = ['x-exactly-one-of', 'x-at-most-one-of', 'x-at-least-one-of'] as const;

/** Where a rule reads a field, as `self.name` or `oldSelf.name`. */
function selectionsOf(rule: string, field: string): string[] {
  const selections = [...rule.matchAll(/\b(self|oldSelf)\s*\.\??\s*(\w+)/g)];
  const matching = selections.filter(([, , name]) => name === field || name === escapeFieldName(field));
  return [...new Set(matching.map(([, object, name]) => `${object}.${name}`))];
}

/** A rule counts on the required fields. Where they have become optional, it holds once they are there. */
function withGuardedRules(doc: Doc, loosened: string[]): Doc {
  const rules = doc.keywords[RULES]?.map((each) => {
    const guards = loosened
      .flatMap((field) => selectionsOf(each.rule, field))
      .filter((selection) => !each.optionalOldSelf || selection.startsWith('self'))
      .map((selection) => `!has(${selection}) || `);
    if (guards.length === 0) return each;
    const end = each.rule.includes('\n') ? '\n' : '';
    return { ...each, rule: `${guards.join('')}(${each.rule}${end})` };
  });
  return rules ? { ...doc, keywords: { ...doc.keywords, [RULES]: rules } } : doc;
}

/** A group goes on with the fields that are left. A rule about a field that is gone cannot. */
function withoutFields(doc: Doc, gone: string[], report: (diagnostic: Diagnostic) => void): Doc {
  const keywords: SourceSchema = { ...doc.keywords };
  const keywordAt = { ...doc.keywordAt };
  const left = (names: string[]): string[] => names.filter((name) => !gone.includes(name));
  for (const group of GROUPS) keywords[group] &&= keywords[group].map(left).filter((names) => names.length > 0);
  keywords.required &&= left(keywords.required);
  keywords[RULES] &&= [];
  for (const [index, rule] of doc.keywords[RULES]?.entries() ?? []) {
    const at = doc.keywordAt[`${RULES}/${index}`]!;
    const field = gone.find((name) => selectionsOf(rule.rule, name).length > 0);
    if (field === undefined) {
      keywordAt[`${RULES}/${keywords[RULES]!.push(rule) - 1}`] = at;
    } else {
      const message = `this rule is left out of a type that is made from this one without ${field}`;
      report(warning('ignored-tag', at, message, 'Give that type a rule of its own, and @allow ignored-tag.'));
    }
  }
  return { ...doc, keywords, keywordAt };
}

/** What limits values is handed down. A default, an example or a column belongs to the declaration alone. */
export function inheritedDoc(doc: Doc, annotation: Annotation, report: (diagnostic: Diagnostic) => void): Doc {
  const { origin, without, loosened = [] } = annotation;
  const {
    default: _default,
    title: _title,
    deprecated: _deprecated,
    'x-print-column': _column,
    'x-selectable': _selectable,
    ...keywords
  } = doc.keywords;
  if (origin === 'indexed') delete keywords['x-immutable'];
  const description = origin === 'indexed' ? doc.description : undefined;
  const inherited = { ...doc, description, keywords, values: doc.values.filter(({ name }) => name === 'const') };
  return withGuardedRules(without?.length ? withoutFields(inherited, without, report) : inherited, loosened);
}
