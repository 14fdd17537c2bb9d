export * from '../kinds/outline.js';
