# kubectl apply -k deploy/kserve, instead of deploy/kubernetes. See docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: staffcast
resources: [../storage, inference-service.yaml]
images:
  - { name: staffcast, newName: registry.example.com/staffcast, newTag: 0.2.0 }
