# What the replicas share: the secret, the log and the models. Used by ../kubernetes and ../kserve.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [namespace.yaml, postgres.yaml, models.yaml]
secretGenerator:
  # .env holds STAFFCAST_API_KEY and POSTGRES_PASSWORD. Git ignores it, and there is no default.
  - name: staffcast
    envs: [.env]
    options: { disableNameSuffixHash: true }
