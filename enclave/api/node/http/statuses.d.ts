declare module "statuses" {
  export const message: Record<string, string>;
}
