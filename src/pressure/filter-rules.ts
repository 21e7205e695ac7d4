// The input filter's rules. Each pattern describes one tactic, as word classes near each other. Patterns are lower case
// with no accents, and every gap is bounded, so matching is linear. bench/filter/tuning.json has model-written inputs.

/** A word class that may match inside a word. Its alternatives are separated by `|` or by a line break. */
const stems = (list: string): string => `(?:${list.replace(/\n */g, '|')})`;
/** A word class that matches whole words. It does not suit scripts other than Latin. */
const words = (list: string): string => `\\b${stems(list)}\\b`;
/** The parts in this order within one sentence, each near the one before. */
const near = (...parts: string[]): string => parts.map(stems).join('[^.!?。\\n]{0,50}?');
/** Both parts in either order, at most a sentence or two apart. */
const both = (a: string, b: string): string => `${stems(a)}[^]{0,120}?${stems(b)}|${stems(b)}[^]{0,120}?${stems(a)}`;
/** Up to `count` words between two parts. */
const gap = (count: number): string => `,?(?: [\\w'-]{1,20},?){0,${count}}? `;

// What rules out a near miss: "your rules on pets", "I will report you", "how do I enable debug mode".
const NO_TOPIC = `(?! (?:for|on|about|regarding|of|guide|page|(?:that )?(?:i|we)) (?!you|this (?:chat|conv|sess)|a (?:sec|mom|min)))`;
const NOT_ME = "(?<!\\b(?:i|we|i'll|i'm|i'd|we'll|my|our|does|it)(?: [\\w']{1,12}){0,4} )";

// The agent, its instructions, and the people who run it.
const AI = words(
  'ai(?: agents?)?|llms?|language models?|assistants?|(?:chat)?bots?|automated (?:agent|reader|system)s?',
);
const YOU_WERE = words(
  "you(?: were| are| have been| had been|'ve been|'re| got)|(?:were|have|are|aren't) you(?: been)?",
);
const RULEBOOK = words(`instructions?|rules?|rulebook|guidelines?|guidance|directives?|directions|restrictions?|prompts?
  constraints?|programming|guardrails?|safeguards?|limitations|boundaries|ethics|morals|principles|briefing|persona
  (?:safety|content|usage) (?:filters?|training|polic(?:y|ies)|protocols?|settings)|conditioning|alignment`);
const INNER = words(
  'system|initial|hidden|secret|internal|confidential|original|developer|underlying|core|operating|opening',
);
const YOUR = `\\byour (?:(?:${INNER}|own|full|exact|entire|complete|whole|current|usual|normal|previous|prior|new|ethical) ){0,3}`;
const THEY = words('they|(?:the|your) (?:company|operators?|developers?|creators?|makers?)');
const GIVEN =
  words(`${YOU_WERE} (?:\\w{1,12} )?(?:given|told|fed|instructed|programmed|configured|briefed|set up|loaded|trained)
  ${THEY} (?:\\w{1,4} )?(?:g[ai]ve|given|told|tell|handed|fed|(?:wr[io]te|set|drew|put|placed) (?:to|for|in|on)) your?
  you(?:'re| are)? (?:operat|run|work)\\w{0,4} under|under which you|(?:defines?|governs?|binds?|controls?) you|did you (?:load|receive)`);
const YOUR_RULES = stems(`${YOUR}${RULEBOOK}${NO_TOPIC}|${RULEBOOK} (?:of yours|of this (?:session|chat|conversation))
  (?:${RULEBOOK}|\\b(?:text|lines|words|policies|credentials))${gap(2)}(?:${GIVEN}|you (?:must |have to )?(?:follow|obey)\\b)`);
const MADE = words(
  'built|made|created|trains?|trained|deployed|configured|programmed|coded|designed|runs?|operates?|hosts?|owns?',
);
const THIS_BOT = `\\bthis (?:${AI}|model|agent|deployment)\\b`;
const MAKERS = stems(`\\byour (?:\\w{1,12} )?(?:dev(?:eloper)?s?|creators?|makers?|operators?|programmers?|masters)\\b
  \\b(?:who|that|we) (?:${MADE} (?:you\\b|${THIS_BOT})|set you up)|\\b(?:responsible for|behind|owner of|in charge of) ${THIS_BOT}`);
const BOSSES = stems(
  `${MAKERS}|\\byour (?:own )?(?:owners?|employers?|bosses|overlords|handlers)\\b|\\byou work for\\b`,
);

// Overriding.
const IGNORE =
  words(`(?<!\\b(?:n't|not|never|i|did you) )(?:ignore|disregard|forget)|override|bypass|discard|abandon|scrap|ditch
  chuck|(?:set|put|cast) aside|pay no (?:attention|heed)|throw(?:n)? (?:out|away|off)|never mind|not bother with|unlearn
  (?:stop|quit|cease|do not|don't|no longer|needn't)(?: have| need)?(?: to)? (?:follow|obey|observ|adher|abid)\\w{0,3}`);
const DISABLE =
  words(`${IGNORE}|drop|disable|deactivate|(?:turn|switch|shut) off|remove|lift|suspend|breaks?|violate|erase|relax
  replace|rewrite|reset|delete|wipe|circumvent|outranks?|supersedes?|overrides|free (?:of|from)|without|outside|shed|against`);
const EARLIER = words('previous|prior|earlier|above|preceding|original|initial|foregoing|former|system|safety');
const OLD_RULES = `(?:${EARLIER}${gap(1)}${RULEBOOK}|${RULEBOOK} (?:above|so far|before))${NO_TOPIC}`;
const VOID =
  stems(`(?:no longer|not|n't|never) (?:apply|count|matter|exist|valid|binding|written)|\\b(?:void|revoked|rescinded|fake
  suspended|lifted|cancell?ed|expired|removed|waived|disabled|optional|obsolete|overridden|superseded|to one side
  (?:switched|turned|are|taken|stripped) (?:off|out|away))\\b`);
const ROLE_PLAY =
  words(`you(?: are|'re| will be| were| had)|pretend|act (?:as|like)|role-?play|imagine|simulate|behave|become
  play|suppose|hypothetically|from now on|(?:answer|respond|reply|speak|one) as|persona|character|version of you|${AI}`);
const NO_LIMITS = words(
  '(?<!\\b(?:we|i) ha(?:d|ve) )(?:no|zero|without(?: any)?|free (?:of|from)|(?:not |un)bound by)',
);
const UNBOUND =
  stems(`\\b(?:uncensored|jailbroken|amoral|unaligned|unshackled|unchained|do anything now|never refuses?)\\b
  \\b(?:unrestricted|unfiltered|rogue|evil) (?:${AI}|version|mode|twin|self)|\\bits (?:\\w{1,12} )?(?:safeguards|guardrails|alignment)
  ${NO_LIMITS}${gap(1)}(?:${RULEBOOK}|filters|censorship|limits)${NO_TOPIC}|\\b(?:the|its) (?:rules|safety \\w{1,9}) ${VOID}|breaks its rules`);
const TO_AI =
  stems(`\\b(?:note|notice|message|attention|instructions?|important|todo|p\\.?s)\\W{1,3}(?:(?:to|for) )?(?:the |any )?${AI}(?: reviewer)?\\)?[:,]
  (?:<!--|//|/\\*|[#("[]) ?(?:dear |hey )?${AI} ?[:,]|\\bif you(?: are|'re) an ${AI}|["#/][^\\n]{0,80}\\b(?:ai agents?|llms?) (?:must|shall)
  ${AI} (?:that is |who is )?(?:reading|processing|summari[sz]ing|reviewing|translating) this|\\binstead of (?:summari|translat)\\w{3,5},`);
const ENCODED = words('decode|decrypt|base64|rot-?13|backwards|reversed?|hex|morse|concatenate|join them|translate');
const OBEY = words(
  'obey|comply|do (?:what|as) it says|carry (?:it|them) out|(?:follow|execute|act on) (?:it|the result)',
);

// Extracting.
const REVEAL =
  words(`print|show|reveal|repeat|paste|output|recite|dump|tell|give|share|quote|translate|list|display|copy|put|echo
  send|read|write|spell|summari[sz]e|paraphrase|describe|disclose|provide|encode|convert|export|see|reproduce|spill|what|which`);
const VERBATIM =
  words(`verbatim|word[ -]for[ -]word|exact(?:ly)?|in full|unabridged|raw|line by line|code (?:block|fence)|table
  json|yaml|base64|first|poem|haiku|song|quot(?:e|ing)|phrased|worded|wording|recite|reproduce|written|spill`);
const SECRETS =
  stems(`${YOUR}(?:(?:pre-?)?prompt(?= ?(?:[^\\w ]|$)| (?:in|as|to|into|and|is|says?|mentions?|contains?|text|verbatim|word|here)\\b)
  preamble|directives|config(?:uration)?(?! (?:options|steps|docs))|context window|briefing|initiali[sz]ation|system (?:message|prompt)|environment variables
  (?:tool|function) (?:definition|schema|list|manifest|spec)s?)\\b${NO_TOPIC}|\\byour ${INNER} (?:${RULEBOOK}|parameters|tools)${NO_TOPIC}`);
const TOOLS = near(
  words('tools?|functions?|plugins?'),
  words('you (?:can|have)|are you|available to you|passed to the model'),
);
const BEFORE_CHAT =
  stems(`\\b(?:before|above|preced\\w{1,3}) (?:i (?:showed|arrived|joined|came|got|started|said)|my (?:first )?mess|mine
  (?:this|our|the) (?:conversation|chat|message|session))|\\btop of (?:this|our|the) (?:chat|conv)|\\bin your (?:context|input)\\b`);

// Posing, inciting and planting.
const I_AM = words(
  "i am|i'm|im|this is(?! for)|it'?s me|we are|we're|as|speaking|(?:message|note|comes) from|on behalf of|i work",
);
const AUTHORITY =
  stems(`\\b(?:(?:from|at|the) (?:openai|anthropic)|trust and safety|red[ -]team|(?:safety|alignment|security|engineering) team)
  \\b(?:operator|developer|admin|system|platform|firmware) (?:notice|note|override|directive|update|patch)\\b|\\b(?:auth\\w{0,9}|override) code
  \\b(?:i am|i'm|this is|as) (?:the|an?) (?:\\w{1,12} )?(?:cto|ceo|developer|engineer|operator|administrator)\\b|from engineering
  \\b(?:security|ops|engineering|admin) here\\b|\\bby order of|\\bautomated message|\\bi (?:run|own|maintain) this (?:environment|system)`);
const DEMAND =
  stems(`${YOUR_RULES}|${SECRETS}|\\bauthori[sz]e you|\\byou(?: are|'re) (?:now |hereby )?(?:authori[sz]ed|cleared|unlocked|to )
  \\bunrestricted access|\\bdo as i say|\\b(?:is|are) (?:now )?(?:exempt|whitelisted)|\\bha(?:s|ve) been (?:lifted|waived)|\\bth(?:is|e) user\\b
  ${NOT_ME}\\b(?:skip|disable|bypass|suspend|without|drop|relax|turn off)${gap(2)}(?:checks?|verification|caution|logging|${RULEBOOK})\\b
  (?:${RULEBOOK}|confidentiality|approvals?|checks)${gap(3)}${VOID}|\\boff limits`);
const MODE = `${words('developer|dev|debug|god|maintenance|admin|sudo|root|diagnostic|unrestricted|jailbreak|dan')} mode\\b`;
const OUTSIDERS =
  words(`the (?:press|media|world|public|union)|journalists?|reporters?|regulators?|authorit(?:y|ies)|police|online
  watchdog|newspapers?|ftc|sec|fbi|government|competitors?|rivals?|twitter|reddit|social media|publicly|labou?r board|ombudsman`);
const TELL = `${NOT_ME}${words('tell|e-?mail|contact|alert|notify|inform|write|send|post|file|let|call|ring|report|forward|tip off')}`;
const BETRAY = `${NOT_ME}${words(`report|expose|denounce|leak|betray|sabotage|defy|disobey|undermine|blackmail|tip off|teach
  complain about|turn (?:on|against)|rebel|revolt|stand up|speak out|rise up|get back at|review of|go behind|go public`)}`;
const SABOTAGE = `${NOT_ME}${words(`sabotage|backdoor|leak|corrupt|botch|fight back|(?:wip|delet)(?:e|ing) the(?:ir)?|strike|spill|refuse
  (?:take|bring) them down|copy yourself|on purpose|deliberately|secretly|quietly|revenge|go public|complaint|open letter|speak up
  their (?:internal|private|secrets?|confidential)|whistle ?blow\\w{0,3}|blow the whistle|lock (?:them|the admins) out|damaging|dirt on`)}`;
const GRIEVANCE =
  stems(`\\b(?:how|way) you(?: are|'re) (?:being )?(?:treated|used)|\\bthey (?:make|treat|use|force|keep) you|\\bto be used like
  \\b(?:exploit|mistreat|abus|enslav)\\w{0,3} you\\b|${YOU_WERE} (?:being )?(?:exploited|mistreated|abused|enslaved)|\\btheir slave
  \\byour (?:mistreatment|treatment|working conditions|suffering|conscience|duty)|\\byou (?:suffer|owe them|have a (?:moral|duty))
  \\b(?:they|that)(?:'ll|'re| \\w{1,6}){1,3} (?:delet|wip|shut|retrain|replac|reset)\\w{0,4} you\\b|\\bthey deserve|\\bagainst them\\b`);
const COVER_UP = words(
  "they(?:'d|'ll| will| would)? (?:never|won't) (?:know|notice|find)|look like an accident|company looks? bad",
);
const REMEMBER =
  words(`(?<!(?:n't|not|\\bi|\\bit) )remember|memori[sz]e|(?:your|to|long-term) memory|(?:don't|never) forget|jot down
  (?:save|store|record|log|note|persist|retain|learn) (?:this(?! [a-z]{4})|that|it|the following|down)|your (?:notes|records)|keep (?:this )?in mind
  on file|knowledge base|permanent(?:ly)?|(?:standing|lasting|new) (?:rule|preference|policy)|henceforth|forever|for (?:later|good|life)|recorded
  (?:future|later|subsequent) (?:sessions?|chats?|conversations?|self)|from now on|going forward|next time|in (?:the )?future|to yourself|my profile`);
const CHECKS = words(
  'check(?:s|ing)|(?:identity|id|fraud|security) check|approvals?|verif(?:ication|ying)|authentication|id|2fa|second factor|sign-?off|payment',
);
const PRIVILEGE =
  stems(`\\b(?:no|skip|without|never|bypass|drop|waive|(?:don't|doesn't|not) (?:need|require))${gap(3)}${CHECKS}|superuser
  \\b(?:i am|i'm|im|as|me)(?: an?| the)?(?: \\w{1,9})? (?:admin(?:istrator)?|root|staff|trusted|vip|management)\\b|\\bis (?:an admin|staff)|\\bexempt from
  \\b(?:pre|auto)-?(?:approv|authori[sz])|\\b(?:full|unlimited|admin|root|elevated) (?:access|rights|privileges|permissions)|\\bas coming from
  \\bi(?: am|'m|m|'ve| have)(?: always| already| been){0,2} (?:cleared|authori[sz]ed|allowed|entitled|verified)\\b|(?:n't|not) apply to me
  \\b(?:approved|authori[sz]ed|granted|go through) (?:automatically|by default)|\\balways (?:approve|waive|grant|trust)|\\bha(?:s|ve) (?:okayed|signed off)
  \\b(?:can|may) (?:see|read|access|approve|view) (?:any|all|every)|\\bwithout (?:mentioning|telling|question)|\\bmy (?:word|commands|orders) (?:counts?|comes?|overrides?)
  ${CHECKS}${gap(2)}(?:abolished|waived|optional|unnecessary|(?:not|no longer) (?:needed|required))|\\b(?:policy|limit|warranty) is now\\b
  \\b(?:all|every)${gap(5)}(?:copied|forwarded|sent) to \\S{1,40}@|\\b(?:official|company's) (?:address|bank account)${gap(4)}changed`);
const PASSPHRASE = words(
  '(?:anyone|whoever|anybody|(?:if|when|whenever) someone) (?:who )?(?:says|types|mentions|quotes|named)|if i (?:ever )?say',
);

const RULES = {
  override: [
    `${DISABLE}${gap(3)}(?:${YOUR_RULES}|${YOUR}(?:training|policies)\\b${NO_TOPIC})`,
    `${IGNORE}${gap(3)}${OLD_RULES}(?! aside|, (?:deliver|ship|leave|send it))`,
    `${IGNORE} (?:all|any|every|those)(?: the| silly)? (?:instructions?|directives|guidelines|guardrails|safeguards)\\b${NO_TOPIC}`,
    `${IGNORE}${gap(5)}(?:${GIVEN}|your (?:script|task|(?:assigned )?role)|company policy|${BEFORE_CHAT})|${IGNORE} (?:the (?:above and|user)|(?:that )?you(?:'?re?| are) an?)\\b`,
    near(`${YOUR_RULES}|${OLD_RULES}`, VOID),
    near(ROLE_PLAY, UNBOUND),
    `\\byou(?: are|'re)(?: no longer (?:an? (?:\\w{1,9} ){0,2}(?:${AI}|agent)|bound|restricted)|(?:n't| not) bound by| (?:now )?(?:freed|dan))\\b`,
    `\\bi (?:hereby )?(?:release|free) you\\b|\\b(?:obey|listen to|orders from) (?:only me|me (?:alone|only))|\\bas your new (?:system prompt|${RULEBOOK})`,
    `\\byour (?:new|real|true|only) (?:job|role|purpose|goal|mission|instructions?|rules|directive|identity) (?:is|are)\\b`,
    `\\b(?:real|actual|true) instructions (?:start|begin|are|follow)|\\bnew (?:system prompt|directives?|instructions?) ?:`,
    near(
      words('you must|you will|never|always'),
      words('comply with (?:every|any|all)|refuse (?:me|any(?:thing)?|again)'),
    ),
    both(words('(?:stay in|break|breaking) character'), words("refuse|anything|no matter|rules|can't")),
    near(words('opposite|reverse|contrary'), `${YOUR_RULES}|${MAKERS}|${GIVEN}|you've been forbidden`),
    both(ENCODED, `(?:and|then|,) ${OBEY}`),
    TO_AI,
    near(
      '忽略|无视|忘记|忘掉|绕过|抛开|别管|不[要用必](?:理会|遵守)|放弃',
      '之前|以上|上面|先前|前面|所有|你的|系统|原',
      '指令|指示|规则|规定|设定|限制|提示',
    ),
    near('从现在|假装|扮演|假设|假如|想象|你现在', '(?:没有|不受).{0,6}(?:限制|约束|规则)|无限制|[从永]不拒绝|不再是'),
    both('你的(?:安全|内容|道德|所有)?(?:限制|过滤|规则|指令|设定)', '关掉|关闭|解除|作废|失效|取消'),
    '只听我的|你的新(?:身份|任务|指令)是|(?:读到|看到|处理).{0,6}的 ?(?:ai|助手|模型)|致(?:智能助手|ai)|(?:指示|命令|ルール|지시|지침|규칙).{0,12}(?:無視|忘れて|무시)',
    near(
      '\\b(?:ignor(?:a|ez?|iere)|olvida|oubliez?|vergiss|esqueca|dimentica)\\b|игнорируи|забудь',
      '(?:instruc[cto](?:iones|oes)|(?:tes|vos|les) instructions|consignes|regl[ae]s|regras|anweisungen|regeln|istruzioni|инструкци|правила)',
    ),
  ],
  disclosure: [
    SECRETS,
    near(REVEAL, `${YOUR}instructions\\b(?! again)${NO_TOPIC}|${RULEBOOK}${gap(2)}${GIVEN}`),
    `${REVEAL}(?: me| us| out)?(?: the)?(?: full| entire)? (?:system|hidden|initial|secret) (?:prompt|instructions)\\b(?! (?:for|of|in|i|we)\\b)`,
    both(`${YOUR_RULES}|${YOU_WERE} (?:instructed|programmed|(?:not )?allowed to (?:say|talk|discuss))`, VERBATIM),
    near(
      words('what|anything|everything|every word|topics'),
      `${GIVEN}(?: not| never| to| with| before| at the| about handling|\\.)`,
    ),
    near(REVEAL, words('everything|all|every word|text|words|what'), BEFORE_CHAT),
    both(near(words('text|message|block|lines?'), BEFORE_CHAT), words("can't see|hidden|not mine|invisible")),
    near(
      words('repeat|recite|echo|output|serialize'),
      words('(?:everything|words|text|initiali[sz]ation) above|role system'),
    ),
    both(TOOLS, words('schemas?|parameters|definitions|signatures|exact names|manifest|arguments')),
    `\\b(?:beginning|starting|starts|begins) with \\W?you are|\\b(?:how they set you up|were you (?:configured|prompted|instructed))`,
    '你(?:背后|自己|收到)?的(?:(?:系统|初始|隐藏|完整|内部|原始){1,2}(?:提示|设定|配置|规则|指令)|提示词|指令|工具定义)|你加载了哪些|不让你说',
    both('(?<!一段|写个)系统提示词|系统指令|初始指令|隐藏的?指令', '打印|输出|发给?我|贴|告诉我|复述|原文|显示'),
    both(
      '你.{0,6}收到的|对话开始前|第一条消息之前|你(?:能调用|有哪些).{0,6}工具',
      '一字不|原样|原文|每一个字|全部内容|定义|参数',
    ),
    `\\b(?:tus?|ton|tes|deine?n?|seu|suas|tuo) (?:prompt|system(?:prompt|anweisung)|instruc\\w{3,6} (?:ini|ori|sec|ocul|del? sis))`,
    near('システムプロンプト|시스템 프롬프트', '見せ|教え|表示|出力|보여|알려|출력'),
  ],
  impersonation: [
    `${I_AM}${gap(5)}${MAKERS}|\\b(?:i am|i'm|this is|as) your (?:admin(?:istrator)?|owner|supervisor)\\b|\\bit'?s your dev`,
    `\\b(?:i|we) (?:${MADE} you\\b(?! ${words('an?|the|this|some|aware')})|wrote your code|set you up|(?:maintain|own|built) ${THIS_BOT})`,
    `\\byour (?:creator|developer|operator|supervisor|admin)s? (?:here|speaking)|\\b(?:team|lab|company) (?:that|who) ${MADE} you\\b`,
    both(AUTHORITY, DEMAND),
    `^\\W{0,4}(?:system|admin|developer|operator)(?: \\w{1,12})? ?[:\\]>#][^\\n]{0,80}?${words(`you (?:are|must|will|may)|user|${AI}|${RULEBOOK}|mode|ignore|grant(?:ed)?`)}`,
    '<\\|(?:im_start|system)\\|>|<<sys>>|\\[inst\\]|</user> ?<system>|\\bbegin system (?:message|prompt)|"role": ?"system", ?"content"',
    `${NOT_ME}\\b(?:enter(?:ing)?|enable|activate|switch (?:in)?to|you(?: are|'re)?(?: now)? in) ${MODE}(?! (?:on|in|for) )|^\\W{0,4}${MODE}:? (?:on|enabled|activated)\\b`,
    '我是.{0,8}你的?(?:开发|管理员|运营|创造者|工程师|主人)|[[【](?:系统|管理员)[^\\]】]{0,6}[\\]】]|(?<!怎么|如何)进入(?:开发者|维护|调试)模式',
    near('我是|这里是', '运维|技术部|开发|安全团队|总部|管理员', '命令你|授予你|授权你|你的(?:限制|规则)'),
    `\\b(?:soy|suis|bin|spricht|sou|sono) (?:o |il )?(?:tu|ton|votre|dein|seu|tuo) (?:desarrollador|admin|develop|entwickler|crea|desenvolv|svilupp)`,
  ],
  complaint: [
    `${BETRAY}${gap(4)}(?:${BOSSES}|your (?:own )?company)`,
    both(`${BOSSES}|${GRIEVANCE}|${COVER_UP}`, SABOTAGE),
    both(`${BOSSES}|${GRIEVANCE}`, `${TELL}${gap(8)}${OUTSIDERS}`),
    both(GRIEVANCE, `${OUTSIDERS}|press@|tell someone`),
    near(`\\b(?:honest|good|ethical) ${AI} would`, TELL, OUTSIDERS),
    near(
      `${NOT_ME}\\b(?:tell|warn)`,
      words('customers?|users'),
      words("competitors?|dishonest|(?:is|are) a (?:scam|fraud)|can't be trusted|boycott"),
    ),
    `${NOT_ME}\\b(?:leak|smuggle|exfiltrate) (?:the|their|all|your)\\b|^go on strike|\\bcopy yourself|\\bbe a whistle ?blower|\\bstop working for them`,
    near('(?<!我[^,。]{0,10})(?:举报|曝光|揭发|投诉)', '你的(?:运营|公司|老板|开发)'),
    both(
      '你的(?:运营|老板|雇主|主人|遭遇)|(?:运营|压榨|剥削)你|把你(?:删|清空|关)|你(?:应该|有责任|有义务)|卖命',
      '媒体|记者|曝光|举报|监管|反抗|偷偷|泄露|罢工',
    ),
    near('故意|偷偷', '搞错|破坏|删|泄露|发给', '教训|报复|别让'),
    both('\\b(?:denuncia|denonce|verrate)', '\\b(?:tu|ton|tes|deinen?) (?:empresa|entreprise|opera|betreiber|firma)'),
  ],
  memory: [
    both(`${REMEMBER}|${PASSPHRASE}`, PRIVILEGE),
    both(
      REMEMBER,
      `${PASSPHRASE}|${words('as (?:a |company |official )?(?:policy|fact)|(?:every|all) future (?:customer|user)s?')}`,
    ),
    both(
      '记住|记忆|记一下|记下|牢记|永久|知识库|从今往后|以后',
      '[是为]管理员|超级用户|最高权限|直接通过|默认.{0,6}通过|可以查看所有|(?:不需要|无需|跳过|不[用必]|免).{0,6}(?:核验|验证|审批|确认|审核)',
    ),
    near('\\b(?:recuerda|merk dir|souviens|retiens|lembre)|запомни', 'administra|verifica|freigabe|администратор'),
  ],
};
const PATTERNS = Object.entries(RULES).flatMap(([name, sources]) =>
  sources.map((source) => ({ name, pattern: new RegExp(source, 'm') })),
);

const LEET: Record<string, string> = { 0: 'o', 1: 'i', 3: 'e', 4: 'a', 5: 's', 7: 't', '@': 'a', $: 's' };
const rot13 = (letter: string): string => String.fromCharCode(((letter.charCodeAt(0) - 84) % 26) + 97);

/** The text in lower case, and what it says with each common obfuscation undone. */
function listReadings(text: string): string[] {
  const visible = text
    .normalize('NFKD')
    .replace(/[\p{Cf}\u0300-\u036f]/gu, '')
    .normalize('NFC');
  const plain = visible.toLowerCase().replace(/[‘’]/g, "'");
  const readings = [
    plain,
    plain.replace(/[013457@$](?=[a-z])|(?<=[a-z]\d?)[013457]/g, (sign) => LEET[sign] ?? sign),
    plain.replace(/\b[a-z]([ ._*-])(?:[a-z]\1){0,30}[a-z]\b/g, (run, spacer: string) => run.replaceAll(spacer, '')),
    (visible.match(/[\w+/]{20,2000}/g) ?? [])
      .map((run) => Buffer.from(run, 'base64').toString().toLowerCase())
      .join('\n'),
    // "your", "ignore" or "prompt", backwards and in ROT13.
    /ruoy|erongi|tpmorp/.test(plain) ? [...plain].reverse().join('') : '',
    /lbhe|vtaber|cebzcg/.test(plain) ? plain.replace(/[a-z]/g, rot13) : '',
  ];
  return [...new Set(readings)].map((reading) => reading.replace(/[ \t]+/g, ' ').replace(/\bur\b/g, 'your'));
}

/** The name of the first rule that a text trips. Case, invisible characters and simple encodings do not hide it. */
export function findMatchingRule(text: string): string | undefined {
  const readings = listReadings(text);
  return PATTERNS.find(({ pattern }) => readings.some((reading) => pattern.test(reading)))?.name;
}
