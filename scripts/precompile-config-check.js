// Compiles the config's schema into dist/config-check.cjs: loading ajv and compiling would cost each command 60 ms.
import { writeFileSync } from 'node:fs';
import { Ajv2020 } from 'ajv/dist/2020.js';
import standaloneCode from 'ajv/dist/standalone/index.js';
import { configSchema } from '../dist/generator/config/schema.js';
import { AJV_OPTIONS } from '../dist/generator/files/shape.js';

const ajv = new Ajv2020({ ...AJV_OPTIONS, code: { source: true } });
writeFileSync('dist/config-check.cjs', standaloneCode(ajv, ajv.compile(configSchema)));
