// HTTPRoute manifests that fit both Gateway API's CRD and our own.

/** Every hundredth breaks a CEL rule and nothing else, so that no contender can skip the rules. */
export const isBroken = (index: number): boolean => index % 100 === 0;

export const routeName = (index: number): string => `route-${index}`;

export function routeManifests(apiVersion: string, count: number): string {
  const manifest = (index: number): string => `apiVersion: ${apiVersion}
kind: HTTPRoute
metadata:
  name: ${routeName(index)}
  namespace: default
  labels:
    team: team-${index % 7}
spec:
  parentRefs:
    - name: edge-${index % 3}
  hostnames:
    - app-${index}.example.com
  rules:
    - matches:
        - path:
            type: PathPrefix
            value: ${isBroken(index) ? 'api' : '/api'}/${index}
          headers:
            - name: X-Version
              value: v${index % 5}
      filters:
        - type: RequestHeaderModifier
          requestHeaderModifier:
            add:
              - name: X-Route
                value: ${routeName(index)}
      backendRefs:
        - name: app-${index}
          port: 8080
          weight: 9
        - name: canary-${index}
          port: 8080
`;
  return Array.from({ length: count }, (_, index) => manifest(index)).join('---\n');
}
