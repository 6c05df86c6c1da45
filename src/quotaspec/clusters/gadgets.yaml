# The custom kind behind @needs:custom-kind. Throwaway clusters have it; an administrator may apply it to others.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: gadgets.quotaspec.example.com
spec:
  group: quotaspec.example.com
  scope: Namespaced
  names: {plural: gadgets, singular: gadget, kind: Gadget}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object}
