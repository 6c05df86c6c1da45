apiVersion: v1
kind: ResourceQuota
metadata:
  name: tier
spec:
  hard:
    pods: "6"
    requests.cpu: "1"
    requests.memory: 1Gi
---
apiVersion: v1
kind: LimitRange
metadata:
  name: tier
spec:
  limits:
    - type: Container
      defaultRequest: {cpu: 100m, memory: 64Mi}
      default: {cpu: 500m, memory: 256Mi}
      max: {cpu: 500m, memory: 512Mi}
