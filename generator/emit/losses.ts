// What an approximation lost: a short warning for each field, and a page with all of it.
import path from 'node:path';
import type { Config } from '../config/config.js';
import { schemaOf, singularOf, type Api } from '../model/api.js';
import type { Loss, LossKind } from '../model/approximation.js';
import { warning, type Diagnostic } from '../model/diagnostic.js';
import { GENERATED_NOTICE, type Emitted, type OutputFile } from '../model/output.js';
import { locationOf, NOTES } from '../model/schema.js';
import { allows, fieldPathOf, sitesOf } from '../model/walk.js';
import { markdownCode, markdownTable, markdownText } from './markdown.js';
import { deployedWebhooks } from './webhooks/plan.js';

const SHOWN_OF_A_KIND = 3;
const SHOWN_LENGTH = 100;
const [WEBHOOK, NOBODY, NO_CHECK] = ['Left to the webhook', 'Checked nowhere', 'Left out'];

const KINDS: Record<LossKind, [fate: string, title: string]> = {
  logic: [WEBHOOK, 'unions and conditions'],
  keys: [WEBHOOK, 'limits on keys'],
  list: [WEBHOOK, 'limits on lists'],
  pattern: [WEBHOOK, 'patterns that RE2 lacks'],
  format: [WEBHOOK, 'formats'],
  value: [WEBHOOK, 'other limits on values'],
  recursion: [WEBHOOK, 'deeper levels of recursion'],
  size: [WEBHOOK, 'parts that the CRD has no room for'],
  unread: [NOBODY, 'parts that cannot be read'],
  extension: [NOBODY, 'rules and list types'],
  default: [NO_CHECK, 'defaults'],
  description: [NO_CHECK, 'descriptions, in whole or in part'],
};

function byKind(losses: readonly Loss[]): { heading: string; losses: Loss[] }[] {
  return Object.entries(KINDS)
    .map(([kind, [fate, title]]) => ({ heading: `${fate}: ${title}`, losses: losses.filter((it) => it.kind === kind) }))
    .filter((group) => group.losses.length > 0);
}

export function emitLosses(api: Api, config: Config): Emitted {
  const { group, names, versions } = api.crd.spec;
  const files: OutputFile[] = [];
  const diagnostics: Diagnostic[] = [];
  for (const version of api.ours ? versions : []) {
    const sites = sitesOf(schemaOf(version)).filter(({ schema }) => schema[NOTES]?.losses?.length);
    if (sites.length === 0) continue;
    const file = `approximations/${group}_${version.name}_${singularOf(api.crd)}.md`;
    const all = sites.flatMap(({ schema }) => schema[NOTES]!.losses!);
    files.push({ path: file, text: page(`${names.kind} ${version.name}`, all, config.root) });

    const isServed = deployedWebhooks([api], config).some(
      (it) => it.type === 'validating' && it.version === version.name,
    );
    const turnOn = `The webhook is off: run crdgen add webhook -g ${group} -v ${version.name} -k ${names.kind} --validating. `;
    for (const site of sites.filter(({ schema }) => !allows(schema, 'approximated'))) {
      const { losses = [], webhookChecks } = site.schema[NOTES]!;
      const head = `${fieldPathOf(site)} of ${names.kind} ${version.name} is approximated, with ${losses.length} ${losses.length === 1 ? 'loss' : 'losses'}`;
      const list = `${path.basename(config.out)}/${file} has each with its line. To accept them, add x-allow: approximated (@allow approximated).`;
      const hint = (webhookChecks && !isServed && version.served ? turnOn : '') + list;
      diagnostics.push(warning('approximated', locationOf(site.schema), [head, ...summary(losses)].join('\n'), hint));
    }
  }
  return { files, diagnostics };
}

function summary(all: readonly Loss[]): string[] {
  const shown = ({ path, what }: Loss): string => {
    const text = (what ? `${path} (${what})` : path).replace(/\p{Cc}+/gu, ' ');
    return text.length > SHOWN_LENGTH ? `${text.slice(0, SHOWN_LENGTH - 3)}...` : text;
  };
  return byKind(all).map(({ heading, losses }) => {
    const more = losses.length > SHOWN_OF_A_KIND ? `, and ${losses.length - SHOWN_OF_A_KIND} more` : '';
    return `${heading} at ${losses.slice(0, SHOWN_OF_A_KIND).map(shown).join(', ')}${more}`;
  });
}

function page(title: string, all: readonly Loss[], root: string): string {
  const code = (text: string): string => markdownCode(text, { inTable: true });
  const row = ({ path: field, what, at }: Loss): string[] => [
    code(field),
    markdownText(what),
    at ? code(`${path.relative(root, at.file).replaceAll(path.sep, '/')}:${at.line}`) : '',
  ];
  const sections = byKind(all).map(
    ({ heading, losses }) => `## ${heading}\n\n${markdownTable(['Field', 'What', 'Source'], losses.map(row))}\n`,
  );
  const intro = 'A schema that is used by several fields is listed once, at the first of them.';
  return [
    `<!-- ${GENERATED_NOTICE} -->\n\n# What the CRD of ${markdownText(title)} leaves out\n\n${intro}\n`,
    ...sections,
  ].join('\n');
}
