# kubectl apply -k deploy/kubernetes. See docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: staffcast
resources: [../storage, deployment.yaml, service.yaml, scaling.yaml]
images:
  - { name: staffcast, newName: registry.example.com/staffcast, newTag: 0.2.0 }
