import fc from 'fast-check';

// No test may see a real key, endpoint or proxy of the machine that it runs on.
for (const name of Object.keys(process.env)) {
  if (/^(ANTHROPIC|OPENAI|AWS|AZURE|GOOGLE|GCLOUD|CLOUD|CLOUDSDK|GITHUB|ACTIONS|GIT|INPUT)_|_PROXY$/i.test(name))
    delete process.env[name];
}
fc.configureGlobal({ seed: 20261225, numRuns: 200 });
