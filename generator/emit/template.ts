// Renders the Handlebars files in `templates/`. Nothing is escaped here: callers escape text for where it lands.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import type Handlebars from 'handlebars';
import { packageRoot } from '../package.js';

const compiled = new Map<string, Handlebars.TemplateDelegate>();

/** `name` is a path below `templates/`, without `.hbs`. */
export function renderTemplate(name: string, values: object): string {
  let template = compiled.get(name);
  if (!template) {
    const handlebars = createRequire(import.meta.url)('handlebars') as typeof Handlebars;
    const text = readFileSync(path.join(packageRoot, 'templates', `${name}.hbs`), 'utf8');
    template = handlebars.compile(text, { noEscape: true, strict: true });
    compiled.set(name, template);
  }
  return template(values);
}
