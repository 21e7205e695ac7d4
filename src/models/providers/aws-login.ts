// A file of its own, so that the bundle loads this CommonJS package only when it is needed and keeps its named exports.
export { fromNodeProviderChain } from '@aws-sdk/credential-providers';
