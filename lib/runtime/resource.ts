export * from '../kinds/resource.js';
