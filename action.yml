name: bleedcheck
description: Tells you on the pull request whether editing one prompt module shifted the behaviour of the others.
branding: { icon: droplet, color: red }

# An input that is set outranks the config key of the same name, so the defaults of those live in the config.
inputs:
  anthropic-api-key:
    description: The key for Claude. Pass it from a secret.
  github-token:
    description: Fetches the base commit and posts the comment.
    default: ${{ github.token }}
  config:
    description: The path of the config file, which is read from the base commit. The default is `.github/bleedcheck.yml`.
  model:
    description: The model that your agent runs on. The default for Claude is `claude-sonnet-5-6`.
  provider:
    description: '`anthropic` (the default), `openai-compatible` or `command`.'
  base-url:
    description: The provider's address. An OpenAI-compatible server needs it, such as `http://localhost:11434/v1`.
  api-key:
    description: The key of an OpenAI-compatible server, if it has one.
  budget:
    description: '`quick`, `standard` (the default), `thorough`, `paper`, or a number of calls for each probe.'
  max-usd:
    description: The most that one run may cost, in US dollars. The default is 5.
  max-calls:
    description: The most model calls that one run may make.
  concurrency:
    description: The most requests at once. The default is 8.
  seed:
    description: The seed of all random choices. By default it is derived from the two prompts.
  fail-on:
    description: What fails the job. `leak` (the default), `inconclusive` or `never`.
  fail-on-notice:
    description: Set to `true` to fail the job on a notice too, such as a module pushed past a size cap.
  comment:
    description: When to comment on a pull request that edits a module. `always` (the default), `on-finding` or `never`.
  comment-key:
    description: Gives this step a comment of its own, where one pull request has several bleedcheck steps.
  cache:
    description: Keeps the trials in the Actions cache, so that a re-run makes no call.
    default: 'true'

outputs:
  verdict:
    description: '`leak`, `unmeasured`, `inconclusive`, `clean` or `skipped`.'
  report:
    description: The path of the JSON report.
  calls:
    description: The model calls that this run made.
  cost-usd:
    description: What they cost, in US dollars. Empty when the model's price is unknown.

runs:
  using: node24
  main: dist/action.js
