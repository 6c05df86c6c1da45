apiVersion: v1
kind: ResourceQuota
metadata: {name: tier, namespace: shop}
spec:
  hard: {requests.cpu: "1", requests.storage: 5Gi}
---
apiVersion: v1
kind: LimitRange
metadata: {name: tier, namespace: shop}
spec:
  limits:
    - {type: Container, defaultRequest: {cpu: 100m}}
