export * from '../kinds/meta.js';
