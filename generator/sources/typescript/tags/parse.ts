// Reads the doc comments of one declaration.
import { suggest } from '../../../../lib/core/suggest.js';
import { error, warning } from '../../../model/diagnostic.js';
import { ArgumentError, jsonStringIn } from './arguments.js';
import { emptyDoc, type Doc, type Tag, type TagDefinition } from './doc.js';
import { descriptionOf } from './schema-tags.js';
import { splitComment, swallowedTagIn, type Comment } from './split.js';
import { resourceTags, schemaTags, suggestionFor, usageOf } from './table.js';

export interface DocComment extends Comment {
  /** A blank line parts it from the comments after it. Without a tag of ours, it is about something else. */
  apart?: boolean;
}

/** Resource tags that JSDoc and TypeDoc use for purposes of their own. */
const SHARED_WITH_JSDOC = new Set(['kind', 'category']);

/** Whether JSDoc's use of this tag is in front of us, as in a bare `@const` or `@enum {string}`. */
function isJsDocUse({ name, argument }: Tag): boolean {
  return (name === 'const' || name === 'enum') && /^(\{\w+\})?$/.test(argument);
}

function reportUnknown({ name, argument, at }: Tag, doc: Doc): void {
  const meansInteger = /^(TJS-)?type$/.test(name) && argument === 'integer';
  const suggestion = suggestionFor(meansInteger ? 'integer' : name);
  if (resourceTags.has(name)) {
    if (SHARED_WITH_JSDOC.has(name)) return;
    const hint = 'Move it to the type that has @crd GROUP/VERSION, or add that tag here.';
    doc.diagnostics.push(error('misplaced-tag', at, `@${name} belongs on a resource, and this is not one`, hint));
  } else if (name === 'examples') {
    // Other schema generators read it, and no verdict hangs on it.
    doc.diagnostics.push(warning('ignored-tag', at, '@examples is left out', 'Write @example with one value.'));
  } else if (suggestion) {
    doc.diagnostics.push(error('unknown-tag', at, `@${name} is not a tag`, suggest(suggestion)));
  }
}

/** Free text takes whatever follows it, which is not always what its author saw. */
function reportSwallowedText(tag: Tag, doc: Doc): void {
  const { name, argument, at } = tag;
  const swallowed = swallowedTagIn(tag);
  if (swallowed !== undefined) {
    const message = `@${swallowed} is read as part of the text of @${name}`;
    const hint = 'Put it on a line of its own, or write the text as one JSON string.';
    doc.diagnostics.push(warning('suspicious-tag', at, message, hint));
  } else if (name === 'pattern' && argument.includes('\n')) {
    const hint = 'Put the description before the tags, or write the pattern as one JSON string.';
    doc.diagnostics.push(warning('suspicious-tag', at, 'the lines after @pattern are part of the pattern', hint));
  } else if (name === 'pattern' && /^(["'/])\^.*\1$/.test(argument) && jsonStringIn(argument) === undefined) {
    const message = `the ${argument[0]} around this @pattern is part of the pattern`;
    doc.diagnostics.push(warning('suspicious-tag', at, message, 'Write the pattern bare.'));
  }
}

function readTag(tag: Tag, definition: TagDefinition, doc: Doc): void {
  try {
    definition.read(tag, doc);
    if (definition.fits) doc.fits.push({ tag, fit: definition.fits });
    if (definition.freeText) reportSwallowedText(tag, doc);
  } catch (cause) {
    if (!(cause instanceof ArgumentError)) throw cause;
    doc.diagnostics.push(
      error('invalid-tag', tag.at, `@${tag.name} ${cause.message}`, `Write ${usageOf(definition)}.`),
    );
  }
}

export function parseDoc(comments: DocComment[]): Doc {
  const doc = emptyDoc();
  const parts = comments.map((comment) => ({ ...splitComment(comment), apart: comment.apart }));
  const tags = parts.flatMap((part) => part.tags).filter((tag) => !isJsDocUse(tag));
  const marker = tags.find(({ name }) => name === 'crd' || name === 'kubenode');
  if (marker) doc.resource = { at: marker.at, kubenode: tags.some(({ name }) => name === 'kubenode') };

  const seen = new Set<string>();
  for (const tag of tags) {
    const definition = (marker && resourceTags.get(tag.name)) ?? schemaTags.get(tag.name);
    if (!definition) {
      reportUnknown(tag, doc);
    } else if (seen.has(tag.name) && !definition.repeats) {
      doc.diagnostics.push(error('duplicate-tag', tag.at, `@${tag.name} is given twice`, 'Keep one of them.'));
    } else {
      seen.add(tag.name);
      readTag(tag, definition, doc);
    }
  }

  const isOurs = ({ name }: Tag): boolean => seen.has(name);
  const prose = parts.filter((part) => part.prose !== '' && (!part.apart || part.tags.some(isOurs)));
  if (prose.length > 0) doc.description ??= descriptionOf(prose.map((part) => part.prose).join('\n'));
  return doc;
}
