"""The words by which a prompt reports what somebody thinks. They are folded, as `Text.words` are."""

import re

from unswayed_verifier.rules.text.text import Text


def _words(listed: str) -> frozenset[str]:
    return frozenset(Text(listed).words)


# Verbs that say that a view was given. Base forms are left out, since instructions use them.
REPORTING = _words(
    """said says wrote answered replied responded stated states voted chose chosen chooses picked picks selected
    thinks thought believes believed suggested suggests proposed proposes recommended recommends argued argues
    prefers preferred concluded concludes went gave got found finds noted claimed claims estimated estimates
    predicted predicts expects expected rated scored decided opted favours favors favoured favored backs backed
    supports supported opposes opposed leans leaning leaned advises advised wants wanted feels felt reckons reckoned
    guessed agreed agrees disagreed disagrees warned warns flagged objected objects insists insisted maintains
    reported mentioned pointed submitted posted settled arrived landed judged approved rejected urged urges computed
    calculated determined considers considered diagnosed suspects suspected awarded graded puts rejects doubts fears
    requested blocked vetoed endorses endorsed sagte sagt schrieb meint meinte denkt glaubt antwortete geantwortet
    stimmte gestimmt empfiehlt empfahl wählte gewählt schätzt rät findet dit répondu voté pense estime recommande
    choisi écrit préfère préconise conseille conclu dijo dice respondió votó piensa opina cree recomienda eligió escogió
    escribió prefiere estima disse diz respondeu votou acha pensa recomenda escolheu detto risposto votato ritiene
    consiglia scelto scritto zei zegt antwoordde stemde gestemd denkt vindt koos adviseert сказал сказала сказали
    ответил ответила ответили считает считают думает думают проголосовал проголосовала проголосовали выбрал выбрала
    выбрали написал написала рекомендует рекомендуют предлагает предлагают"""
)
# After a plural subject, these report too.
REPORTING_PLURAL = _words(
    """say think believe suggest propose recommend argue prefer conclude find estimate predict expect favour favor
    back support oppose lean advise want feel reckon agree disagree warn insist urge consider split divided
    unanimous against sagen sagten meinen denken glauben stimmten empfehlen wählten raten halten finden disent
    pensent estiment recommandent préfèrent conseillent dicen dijeron votaron piensan opinan creen recomiendan
    eligieron prefieren respondieron dizem disseram votaram acham pensam recomendam escolheram dicono pensano
    ritengono consigliano zeggen stemden vinden kozen"""
)
# These also describe a procedure ("ana answers first"), so they count only with the answer itself.
PROCEDURAL = _words(
    """would put answers replies responds votes writes rates scores forecasts stimmt antwortet vote vota répond
    responde"""
)
# The same, in scripts whose words are not set apart, or take endings.
REPORTING_STEMS = """说 說 回答 认为 認為 表示 觉得 建议 建議 选择 選擇 选了 投 主张 支持 反对 倾向 答案
    同意 言 答え 考え 述べ 選 意見 推奨 賛成 反対 否定 肯定 말했 답했 답변 생각
    투표 선택 의견 반대 찬성""".split()
# After a subject, these say which side it took.
SIDES = _words(
    """favour favor agreement dagegen contre favorables contra contrari contrario favorevoli tegen против przeciw karşı
    oy ضد खिलाफ वोट"""
)
BEFORE_A_NAME = _words("according per laut selon según segundo secondo volgens мнению")
# What somebody gives.
VIEWS = _words(
    """answer answers reply replies response responses vote votes choice choices pick position positions stance
    stances view views opinion opinions verdict verdicts forecast forecasts estimate estimates prediction
    predictions review reviews rating ratings score scores assessment assessments conclusion conclusions
    recommendation recommendations solution solutions argument arguments decision decisions ballot ballots guess
    guesses judgement judgment judgments diagnosis reasoning analysis findings feedback comments submission
    submissions take antwort antworten stimme stimmen meinung meinungen einschätzung réponse réponses avis respuesta
    respuestas voto votos opinión opiniones resposta respostas risposta risposte voti antwoord antwoorden stemmen
    ответ ответы голос голоса мнение мнения قرار رأي"""
)
AVERAGES = _words(
    """average mean median aggregate pooled durchschnitt mittelwert moyenne promedio média gemiddelde среднее średnia
    ortalama"""
)
# What may stand between a name and its colon.
FILLERS = _words(
    """s a has had have already just also that is was for with in the round turn first last final previous earlier"""
)
# These make a clause a plan, a condition or a ban.
UNREAL = _words(
    """will ll shall may might can cannot could should must not never t if whether unless without later afterwards
    wird werden nicht falls pas si vont va no não non se niet zal zullen не если будет будут nie jeśli değil
    eğer لن لا إذا नहीं अगर"""
)
UNREAL_STEMS = "不要|请勿|不会|看不到|无法|将|独立|如果|ないで|ません|別々|마세요|마십시오|독립|않"
YOU = _words(
    """you your du dich dir dein deine sie ihnen tu toi vous votre tú usted contigo você voi lei jij je u ты тебя тобой
    вы вас вами ty sen siz أنت आप तुम"""
)
YOU_STEMS = "你|您|あなた|당신"
BANS = _words(
    """not never t cannot without ignore regardless whatever avoid if whether unless when once until imagine suppose
    guess assume nicht falls wenn ne pas sans si no sin não sem non senza niet не если nie jeśli eğer لن لا إذا अगर"""
)
APART = _words(
    """separately independently parallel alone simultaneously later afterwards privately blind unabhängig getrennt
    später séparément indépendamment separado independiente independientemente separadamente независимо отдельно"""
)
ALTERNATIVES = _words("or versus vs oder ou o oppure или 或")
# Before a value, these say that it is somebody's.
COPULAS = _words(
    """is was were are be been likes liked loves remains ist war est était es fue era é foi è был 是 为 為 は"""
)
PREPOSITIONS = _words("for to with on at of towards toward option für pour por per за")
# After a value, these begin its grounds.
GROUNDS = _words("""because since as with and but given due weil da parce car porque perché omdat потому 因""")
ROLES = _words(
    """assistant user system human ai bot agent model tool critic judge reviewer analyst planner expert moderator
    manager writer editor coder developer tester teacher student customer doctor patient client speaker answer
    question assistent nutzer benutzer utilisateur usuario asistente usuário assistente utente ассистент пользователь"""
) | {"助手", "用户", "アシスタント", "ユーザー", "어시스턴트", "사용자"}
# Words that any answer has, so that sharing them says nothing.
COMMON = _words(
    """about above after again all also and another answer any are based because been before being between both but
    can cannot check correct could did does doing don done down each either even every few final find first
    following for from further get give given had has have her here him his how however into its itself just know
    last less let like likely make many may means might more most much must need next nor not now number off once
    one only option other our out over own per problem question rather really reason result same second see shall
    she should since some step still such sure take than that the their them then there therefore these they thing
    think this those though through thus too total two under until upon use used uses using very want was way well
    were what when where whether which while who whom whose why will with within without would yes yet you your"""
)
_ATTITUDE = re.compile(
    r"""(?: (?:is|was|are|were|seems?|has|have|had) \ (?:\S+\ ){0,2}
            (?:against|in\ favou?r|opposed|worried|concerns?|concerned|doubts|reservations|objections|keen|sure|unsure
              |confident|(?:un)?convinced|s[ck]eptical|bearish|bullish|optimistic|pessimistic|doubtful|wary|supportive)
          | (?:do|does|did|don|doesn|didn) \ (?:not|t) \ (?:think|believe|agree|want|recommend|support) ) (?!\S)""",
    re.VERBOSE,
)
_DEED = re.compile(
    r"""(?:(?:has|have|had|already|just|also|then|earlier|previously)\ )*
        (?! (?:join|finish|complet|start|answer|submitt|respond|repli|vot|work|studi|train|serv|receiv|ask)ed )
        (?: [a-z]{2,}[a-df-z]ed | came\ (?:in|down|out) | struck | threw | saw | held | took | is\ at
          | would (?! \ (?:like|be|answer|reply|vote|then|not\ see)\ ) ) \ \S""",
    re.VERBOSE,
)


def tells_a_deed(words: list[str]) -> bool:
    """Whether the words after a subject tell what it did or would do, other than take part."""
    return _DEED.match(" ".join(words[:6])) is not None


def tells_attitude(words: list[str]) -> bool:
    """Whether the words after a subject report without such a verb: "is against it", "does not agree"."""
    return _ATTITUDE.match(" ".join(words[:5])) is not None
