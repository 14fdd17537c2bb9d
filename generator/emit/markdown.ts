// Users' text inside Markdown, where it must stay text.

const LINE_BREAK = /\r\n|[\n\r\x85\u2028\u2029]/g;

/** One line that renders as `text` anywhere, table cells included: no markup, HTML or links. */
export function markdownText(text: string): string {
  if (text === '') return text;
  return text
    .trim()
    .replace(/[\\`*_[\]|~#$]|:(?=\/\/)|(?<=\bwww)\.|^[-+=]|(?<=^\d{1,9})[.)]/g, '\\$&')
    .replace(/[&<>]/g, (character) => ({ '&': '&amp;', '<': '&lt;', '>': '&gt;' })[character]!)
    .replace(LINE_BREAK, '\n')
    .replace(/\s{2,}|[^\S ]/g, (space) => (space.indexOf('\n') === space.lastIndexOf('\n') ? ' ' : '<br><br>'));
}

/** As `markdownText`, for a comment on a pull request, where `@name` would notify somebody. It still copies right. */
export function markdownCommentText(text: string): string {
  return markdownText(text).replace(/(?<![A-Za-z\d])@/g, '@<!-- -->');
}

/** An inline code span. In a table, pass `inTable`, so that a `|` does not end the cell. */
export function markdownCode(text: string, { inTable = false } = {}): string {
  const oneLine = text.replace(LINE_BREAK, ' ');
  // Renderers disagree about a backslash before an escaped pipe.
  if (inTable && oneLine.includes('\\|')) return `<code>${markdownText(oneLine)}</code>`;
  const fence = '`'.repeat(longestBacktickRun(oneLine) + 1);
  const padding = /^[` ]|[` ]$|^$/.test(oneLine) ? ' ' : '';
  return fence + padding + (inTable ? oneLine.replaceAll('|', '\\|') : oneLine) + padding + fence;
}

export function markdownCodeBlock(text: string, language: string): string {
  const fence = '`'.repeat(Math.max(3, longestBacktickRun(text) + 1));
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

/** The cells are Markdown already. */
export function markdownTable(header: string[], rows: string[][]): string {
  return [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function longestBacktickRun(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}
