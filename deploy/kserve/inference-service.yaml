# One predictor serves both tasks, as /v2/models/performance and /v2/models/attrition.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: staffcast
  annotations:
    # A cluster may default to Knative, which by default refuses this pod's volume claim.
    # Newer KServe calls this mode Standard, and still takes the name that every release knows.
    serving.kserve.io/deploymentMode: RawDeployment
spec:
  predictor:
    minReplicas: 2
    maxReplicas: 6
    labels: { app.kubernetes.io/name: staffcast } # PostgreSQL's network policy admits it
    automountServiceAccountToken: false
    enableServiceLinks: false
    terminationGracePeriodSeconds: 80 # preStop, then 60 s for accepted requests
    securityContext:
      runAsNonRoot: true
      seccompProfile: { type: RuntimeDefault }
    containers:
      - name: kserve-container
        image: staffcast
        args: [serve]
        env:
          - { name: PROTOCOL, value: v2 }
          # KServe mounts the claim at /mnt/models, so promotions reach running pods.
          - { name: STORAGE_URI, value: "pvc://staffcast-models/" }
          - { name: STAFFCAST_MODELS, value: /mnt/models }
          - { name: STAFFCAST_PORT, value: "8080" }
          - { name: STAFFCAST_WORKERS, value: "1" }
          - name: STAFFCAST_API_KEY
            valueFrom:
              secretKeyRef: { name: staffcast, key: STAFFCAST_API_KEY }
          - name: STAFFCAST_DATABASE_URL
            value: postgresql://staffcast@staffcast-postgres:5432/staffcast
          - name: PGPASSWORD
            valueFrom:
              secretKeyRef: { name: staffcast, key: POSTGRES_PASSWORD }
        ports:
          - { containerPort: 8080, protocol: TCP }
        # KServe's own probe only opens the port, which says nothing about the decision log.
        readinessProbe:
          httpGet: { path: /v2/health/ready, port: 8080 }
          periodSeconds: 5
          timeoutSeconds: 3
        livenessProbe:
          httpGet: { path: /v2/health/live, port: 8080 }
          initialDelaySeconds: 60
          timeoutSeconds: 5
          failureThreshold: 6
        lifecycle:
          preStop:
            exec:
              command: [sleep, "10"]
        resources:
          requests: { cpu: "1", memory: 1Gi }
          limits: { cpu: "1", memory: 1Gi }
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: { drop: [ALL] }
        volumeMounts:
          - { name: tmp, mountPath: /tmp }
    volumes:
      - name: tmp
        emptyDir: { medium: Memory, sizeLimit: 400Mi } # an xlsx answer is written here
