# Plain HTTP, inside the cluster only. End TLS at your Ingress or Gateway.
apiVersion: v1
kind: Service
metadata:
  name: staffcast
spec:
  selector: { app.kubernetes.io/name: staffcast }
  ports:
    - { name: http, port: 80, targetPort: http }
