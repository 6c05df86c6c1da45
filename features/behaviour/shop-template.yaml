apiVersion: template.openshift.io/v1
kind: Template
metadata: {name: web}
parameters:
  - {name: VERSION, value: "2"}
objects:
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 4
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          containers:
            - {name: server, image: "example.invalid/web:${VERSION}"}
