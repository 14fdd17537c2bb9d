import './bundle-command-line.js';
import './bundle-packed.js';
import './bundle-runtime.js';
import './precompile-config-check.js';
import './precompile-templates.js';
