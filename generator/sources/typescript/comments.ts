// Finds the doc comments of a node in the raw text.
import type TypeScript from 'typescript';
import { error, warning, type Diagnostic } from '../../model/diagnostic.js';
import { isDependency, locationAt, ts } from './compiler.js';
import type { Doc } from './tags/doc.js';
import { parseDoc, type DocComment } from './tags/parse.js';
import { splitComment } from './tags/split.js';
import { findTag } from './tags/table.js';

const COMMENT = /\/\*[^]*?\*\/|\/\/.*/g;

/** Parsed files outlive a build in watch mode, and their docs with them. */
const docs = new WeakMap<TypeScript.Node, Doc | undefined>();

function isDocComment(text: string): boolean {
  return text.startsWith('/**') && text !== '/**/';
}

function firstTagIn(comment: DocComment): string | undefined {
  return comment.text.includes('@') ? splitComment(comment).tags.find(({ name }) => findTag(name))?.name : undefined;
}

function strayTag(comment: DocComment, name: string): Diagnostic {
  const hint = 'Put the comment before the field or type that it is about.';
  return error('misplaced-tag', comment.at, `@${name} is in a comment that belongs to no field or type`, hint);
}

/** The comments between two tokens, and what is wrong with those that will not be read. */
function commentsBetween(file: TypeScript.SourceFile, start: number, end: number): [DocComment[], Diagnostic[]] {
  const trivia = file.text.slice(start, end);
  const comments: DocComment[] = [];
  const diagnostics: Diagnostic[] = [];
  for (const { 0: text, index } of trivia.matchAll(COMMENT)) {
    const after = trivia.slice(index + text.length);
    const comment = { text, at: locationAt(file, start + index), apart: /^[ \t]*\n\s*\n/.test(after) };
    const endsPreviousLine =
      start > 0 && /^[ \t;,]*$/.test(trivia.slice(0, index)) && /^[ \t]*\n/.test(after) && !opensBlock(file, start);
    if (isDocComment(text) && !endsPreviousLine) {
      comments.push(comment);
      continue;
    }
    const name = /^\/[/*]\s*(\*\s*)?@/.test(text) || isDocComment(text) ? firstTagIn(comment) : undefined;
    if (name !== undefined && isDocComment(text)) {
      diagnostics.push(strayTag(comment, name));
    } else if (name !== undefined) {
      const message = `@${name} has no effect outside a doc comment`;
      diagnostics.push(warning('ignored-tag', comment.at, message, 'Write the comment as /** ... */.'));
    }
  }
  if (comments.length > 0) comments.at(-1)!.apart = false;
  return [comments, diagnostics];
}

function opensBlock(file: TypeScript.SourceFile, position: number): boolean {
  return '{(<[:=|&'.includes(file.text[position - 1]!);
}

/** The doc comments before `node`, from `start` on. */
export function docOf(node: TypeScript.Node, start = node.pos): Doc | undefined {
  const file = node.getSourceFile();
  const end = node.getStart(file);
  if (end - start < '//'.length) return undefined;
  if (docs.has(node)) return docs.get(node);
  const [comments, diagnostics] = commentsBetween(file, start, end);
  const doc = comments.length + diagnostics.length > 0 ? parseDoc(comments) : undefined;
  doc?.diagnostics.push(...diagnostics);
  // Its authors wrote for other tools, and the user cannot correct it.
  if (doc && isDependency(file.fileName)) doc.diagnostics = [];
  docs.set(node, doc);
  return doc;
}

function declaresData(node: TypeScript.TypeNode): boolean {
  if (ts.isUnionTypeNode(node) || ts.isIntersectionTypeNode(node)) return node.types.some(declaresData);
  if (ts.isParenthesizedTypeNode(node)) return declaresData(node.type);
  return ts.isTypeLiteralNode(node) ? node.members.length > 0 : ts.isArrayTypeNode(node) || ts.isTupleTypeNode(node);
}

/** All their types are helpers, also those without parameters, such as `JsonValue`. */
const HELPER_PACKAGES = /\/node_modules\/(type-fest|ts-essentials|utility-types|ts-toolbelt)\//;
const helperDocs = new WeakMap<Doc, Doc>();

/** The doc of a named type. That of a helper, which only reshapes its arguments, describes the helper and no field. */
export function docOfType(declaration: TypeScript.Node): Doc | undefined {
  if (HELPER_PACKAGES.test(declaration.getSourceFile().fileName)) return undefined;
  const doc = docOf(declaration);
  if (!doc || !ts.isTypeAliasDeclaration(declaration) || !declaration.typeParameters) return doc;
  if (isDependency(declaration.getSourceFile().fileName)) return undefined;
  if (declaresData(declaration.type)) return doc;
  const values = doc.values.filter(({ name }) => name !== 'example');
  const hasTags = Object.keys(doc.keywords).length + values.length > 0 || doc.maxDepth !== undefined || doc.nullable;
  if (!helperDocs.has(doc)) helperDocs.set(doc, { ...doc, description: undefined, values });
  return hasTags ? helperDocs.get(doc) : undefined;
}

/** A comment inside a type, such as that on a list's item or a union's arm. Of nested nodes, the outermost has it. */
export function inlineDocOf(node: TypeScript.TypeNode): Doc | undefined {
  const { parent } = node;
  if (ts.isUnionTypeNode(node) && node.types[0]!.pos !== node.pos) return undefined;
  if (!ts.isUnionTypeNode(parent)) return parent.pos === node.pos ? undefined : docOf(node);
  if (parent.pos === node.pos) return undefined;
  return docOf(node, parent.types[parent.types.indexOf(node) - 1]?.end ?? parent.pos);
}

/** Reports tags after the last member of a block, where no declaration follows. */
export function strayTagsIn(file: TypeScript.SourceFile, start: number, end: number): Diagnostic[] {
  if (isDependency(file.fileName)) return [];
  const [comments, diagnostics] = commentsBetween(file, start, end);
  for (const comment of comments) {
    const name = firstTagIn(comment);
    if (name !== undefined) diagnostics.push(strayTag(comment, name));
  }
  return diagnostics;
}
