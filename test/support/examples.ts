// Finds the code blocks of the docs and of doc comments.
import fs from 'node:fs';
import path from 'node:path';
import { readFiles, repositoryRoot } from './project.js';

export interface Block {
  language: string;
  text: string;
  /** Where the block's first line is in its page. */
  line: number;
  /** The path in a comment on the first line, if there is one. */
  file: string | undefined;
}

const FENCED = /^( *)```(\w*).*\n([^]*?)^\1```$/gm;
const FILE_NAME = /^(?:\/\/|#) ([\w./-]+\.(?:ts|ya?ml|json))\n/;

export function blocksOf(markdown: string): Block[] {
  return [...markdown.matchAll(FENCED)].map(({ 1: indent, 2: language, 3: body, index }) => {
    const text = body.replaceAll(new RegExp(`^${indent}`, 'gm'), '');
    return { language, text, line: markdown.slice(0, index).split('\n').length + 1, file: FILE_NAME.exec(text)?.[1] };
  });
}

function filesIn(folder: string, extension: string) {
  return Object.entries(readFiles(path.join(repositoryRoot, folder)))
    .filter(([file]) => file.endsWith(extension))
    .map(([file, text]) => [`${folder}/${file}`, text]);
}

/** Only the inner lines of a source's doc comments, each still on its own line. */
function commentsOf(source: string) {
  return source.replaceAll(/^(?: *\* ?(.*)|.*)$/gm, '$1');
}

/** The blocks of each Markdown page and each source file that has TypeScript examples, by its path. */
export function pagesWithExamples(): Map<string, Block[]> {
  const pages = [
    ...['README.md', 'examples/README.md'].map((page) => [
      page,
      fs.readFileSync(path.join(repositoryRoot, page), 'utf8'),
    ]),
    ...filesIn('docs', '.md'),
    ...[...filesIn('lib', '.ts'), ...filesIn('generator', '.ts')]
      .filter(([, source]) => source.includes('```ts'))
      .map(([file, source]) => [file, commentsOf(source)]),
  ];
  return new Map(
    pages
      .map(([page, text]) => [page, blocksOf(text)] as const)
      .filter(([, blocks]) => blocks.some(({ language }) => language === 'ts')),
  );
}
