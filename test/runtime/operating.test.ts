// These cases share one control plane.
import { clusterSuite } from '../support/cluster.js';
import { freshnessCases } from './freshness.cases.js';
import { loadCases } from './load.cases.js';
import { withScenes, type Scene } from './support/harness.js';
import { Widget, widgetCrd } from './support/widget.js';
import { watchingCases } from './watching.cases.js';

const test = clusterSuite<{ scene: Scene; widgets: any }>('operating', { crds: [widgetCrd] });
withScenes(test);
test.before.each((context) => void (context.widgets = context.scene.admin.client(Widget)));

freshnessCases(test);
watchingCases(test);
loadCases(test);
test.run();
