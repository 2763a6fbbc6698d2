apiVersion: v2
name: tfaas
description: Serverless JavaScript in SGX enclaves, as one realm over a shared Redis or Valkey
type: application
version: 0.1.0
appVersion: "0.1.0"
kubeVersion: ">=1.27.0-0"
