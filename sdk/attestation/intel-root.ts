/** SHA-256 of the DER of "Intel SGX Root CA": the only root under which a quote counts as hardware's. */
export const INTEL_ROOT = "44a0196b2b99f889b8e149e95b807a350e7424964399e885a7cbb8ccfab674d3";
