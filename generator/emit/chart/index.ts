// `chart/`: a Helm chart of the objects that the kustomize output has.
import type { Config } from '../../config/config.js';
import { MAX_OPERATOR_NAME_LENGTH, operatorNames } from '../../config/operator.js';
import { GENERATED_NOTICE, type Emitted } from '../../model/output.js';
import type { Installation } from '../deploy/installation.js';
import { renderTemplate } from '../template.js';
import { generatedYaml } from '../yaml.js';
import { templateFile } from './go-template.js';
import { Release } from './release.js';
import { checkChartSize } from './size.js';
import { chartTemplates } from './templates.js';
import { chartValues, imageParts, valuesSchema, valuesYaml } from './values.js';

const NUMBER = '(?:0|[1-9]\\d*)';
const IDENTIFIER = `(?:${NUMBER}|\\d*[A-Za-z-][\\dA-Za-z-]*)`;
const SEMANTIC_VERSION = new RegExp(`^v?(${NUMBER}(?:\\.${NUMBER}){2}(?:-${IDENTIFIER}(?:\\.${IDENTIFIER})*)?)$`);
const HASH_LENGTH = 8;

export function emitChart(installation: Installation, config: Config): Emitted {
  const { name, namespace } = operatorNames(config.operator);
  const { tag } = imageParts(config);
  const values = chartValues(config, installation.duties.hasControllers);
  const kinds = installation.ours.map(({ crd }) => crd.metadata.name);
  const filled = (template: string): string =>
    renderTemplate(`chart/${template}`, {
      ...{ notice: GENERATED_NOTICE, name, namespace, kinds, hasFinalizers: installation.hasFinalizers },
      ...{ maxLength: MAX_OPERATOR_NAME_LENGTH, keptLength: MAX_OPERATOR_NAME_LENGTH - HASH_LENGTH - 1 },
      hashLength: HASH_LENGTH,
      values: values.map((value) => ({ ...value, initial: JSON.stringify(value.initial) })),
    });
  // Handlebars and Helm both want double braces, so these templates give Helm's as double brackets.
  const forHelm = (template: string): string => filled(template).replaceAll('[[', '{{').replaceAll(']]', '}}');

  const texts = {
    'Chart.yaml': generatedYaml({
      apiVersion: 'v2',
      name,
      description: `The ${name} operator.`,
      type: 'application',
      version: SEMANTIC_VERSION.exec(tag)?.[1] ?? '0.1.0',
      appVersion: tag || undefined,
    }),
    'README.md': filled('README.md'),
    'values.yaml': valuesYaml(values),
    'values.schema.json': valuesSchema(values),
    'templates/_helpers.tpl': forHelm('helpers.tpl'),
    'templates/NOTES.txt': forHelm('NOTES.txt'),
  };
  const files = [
    ...Object.entries(texts).map(([file, text]) => ({ path: `chart/${file}`, text })),
    ...[...chartTemplates(installation, new Release(config))].map(([file, parts]) => ({
      path: `chart/templates/${file}`,
      text: templateFile(parts, name),
    })),
  ];
  return { files, diagnostics: checkChartSize(files, config) };
}
