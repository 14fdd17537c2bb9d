// Renders the Handlebars files in `templates/`, as `npm run build` has compiled them.
// Nothing is escaped here: callers escape text for where it lands.
import { createRequire } from 'node:module';
import path from 'node:path';
import type Handlebars from 'handlebars';
import { packageRoot } from '../package.js';

const require = createRequire(import.meta.url);
const loaded = new Map<string, Handlebars.TemplateDelegate>();

/** `name` is a path below `templates/`, without `.hbs`. */
export function renderTemplate(name: string, values: object): string {
  let template = loaded.get(name);
  if (!template) {
    const handlebars = require('handlebars/runtime') as typeof Handlebars;
    const compiled = require(path.join(packageRoot, 'dist/templates', `${name}.cjs`)) as TemplateSpecification;
    loaded.set(name, (template = handlebars.template(compiled)));
  }
  return template(values);
}
