"""Greetings and thanks, which need no evidence."""

from dataclasses import dataclass

import regex

from citewell.core.answers import Reply
from citewell.core.languages import Language
from citewell.core.sayings import say, speaking, spoken
from citewell.core.sayings.keys import Saying
from citewell.knowledge.terms import fold


@dataclass(frozen=True)
class _Courtesy:
    phrases: str
    saying: Saying
    language: Language = "en"
    own_reply: str | None = None
    """For a language that Citewell does not speak otherwise."""

    def reply(self) -> str:
        """English may only mean that the asker named no language, so there the phrase decides."""
        if spoken() != "en":
            return say(self.saying)
        with speaking(self.language):
            return self.own_reply or say(self.saying)


# A phrase that several languages share gets the first one's reply.
_COURTESIES = (
    _Courtesy(
        "hi, hello, hey, hiya, heya, howdy, yo, greetings, morning, good morning, good afternoon, good evening, "
        "good day, how are you, how are you doing, how's it going, what's up, nice to meet you, who are you, "
        "what can you do",
        "greeting",
    ),
    _Courtesy(
        "thanks, thank you, thx, ty, many thanks, cheers, much appreciated, appreciate it, that helps, that helped, "
        "that was helpful, got it",
        "thanks",
    ),
    _Courtesy("bye, goodbye, bye bye, good night, see you, see you later, have a nice day", "farewell"),
    _Courtesy(
        "hallo, guten tag, guten morgen, guten abend, servus, moin, grüß gott, grüezi, wie geht's, wie geht es dir",
        "greeting",
        "de",
    ),
    _Courtesy("danke, danke schön, dankeschön, danke sehr, vielen dank, besten dank", "thanks", "de"),
    _Courtesy(
        "bonjour, bonsoir, salut, coucou, ça va, comment ça va",
        "greeting",
        "fr",
    ),
    _Courtesy("merci, merci beaucoup, merci bien", "thanks", "fr"),
    _Courtesy(
        "hola, buenas, buenos días, buenas tardes, buenas noches, qué tal, cómo estás",
        "greeting",
        "es",
    ),
    _Courtesy("gracias, muchas gracias", "thanks", "es"),
    _Courtesy(
        "olá, oi, bom dia, boa tarde, boa noite, tudo bem",
        "greeting",
        own_reply="Olá! Faça uma pergunta e eu responderei citando a base de conhecimento.",
    ),
    _Courtesy("obrigado, obrigada, muito obrigado, muito obrigada", "thanks", own_reply="De nada!"),
    _Courtesy(
        "ciao, salve, buongiorno, buonasera",
        "greeting",
        own_reply="Ciao! Fammi una domanda e risponderò citando la fonte.",
    ),
    _Courtesy("grazie, grazie mille", "thanks", own_reply="Prego!"),
    _Courtesy(
        "hoi, goedemorgen, goedemiddag",
        "greeting",
        own_reply="Hallo! Stel een vraag, dan antwoord ik met de bron erbij.",
    ),
    _Courtesy("bedankt, dank je, dank je wel, dankjewel, dank u", "thanks", own_reply="Graag gedaan!"),
    _Courtesy(
        "привет, здравствуйте, добрый день, доброе утро, добрый вечер",
        "greeting",
        "ru",
    ),
    _Courtesy("спасибо, большое спасибо, спасибо большое", "thanks", "ru"),
    _Courtesy(
        "你好, 您好, 你好吗, 你好啊, 你好呀, 嗨, 哈喽, 早上好, 下午好, 晚上好, 早安, 在吗",
        "greeting",
        "zh-Hans",
    ),
    _Courtesy("謝謝, 謝謝你, 謝謝您, 多謝, 感謝", "thanks", "zh-Hant"),
    _Courtesy("谢谢, 谢谢你, 谢谢您, 多谢, 感谢, 非常感谢", "thanks", "zh-Hans"),
    _Courtesy(
        "こんにちは, こんばんは, おはよう, おはようございます, はじめまして",
        "greeting",
        "ja",
    ),
    _Courtesy("ありがとう, ありがとうございます, ありがとうございました, どうもありがとう", "thanks", "ja"),
    _Courtesy("안녕, 안녕하세요", "greeting", "ko"),
    _Courtesy("감사합니다, 고맙습니다, 고마워요", "thanks", "ko"),
    _Courtesy("नमस्ते, नमस्कार", "greeting", own_reply="नमस्ते! प्रश्न पूछिए, उत्तर स्रोत के साथ मिलेगा।"),
    _Courtesy("धन्यवाद, शुक्रिया", "thanks", own_reply="कोई बात नहीं!"),
    _Courtesy("مرحبا, أهلا, السلام عليكم, صباح الخير", "greeting", own_reply="مرحبًا! اطرح سؤالك وسأجيب مع ذكر المصدر."),
    _Courtesy("شكرا, شكرا جزيلا", "thanks", own_reply="عفوًا!"),
    _Courtesy("tschüss, auf wiedersehen", "farewell", "de"),
    _Courtesy("au revoir, à bientôt", "farewell", "fr"),
    _Courtesy("adiós, hasta luego", "farewell", "es"),
    _Courtesy("пока, до свидания", "farewell", "ru"),
    _Courtesy("再见, 拜拜", "farewell", "zh-Hans"),
    _Courtesy("再見", "farewell", "zh-Hant"),
    _Courtesy("さようなら", "farewell", "ja"),
    _Courtesy("안녕히 계세요", "farewell", "ko"),
)
_PADDING = (
    "there, all, everyone, team, folks, citewell, again, today, ok, okay, great, perfect, cool, awesome, oh, and, "
    "so much, very much, a lot, a bunch, for your help, for the help, zusammen, 好的"
)
_MAX_LENGTH = 80


def small_talk(question: str) -> Reply | None:
    """A reply if the message is courtesy and nothing else."""
    if len(question) > _MAX_LENGTH:
        return None
    replies = dict.fromkeys(map(_words, _PADDING.split(",")), "")
    for courtesy in reversed(_COURTESIES):
        replies |= dict.fromkeys(map(_words, courtesy.phrases.split(",")), courtesy.reply())

    words, reply = _words(question), ""
    while words:
        phrase = next((words[:length] for length in range(len(words), 0, -1) if words[:length] in replies), None)
        if phrase is None:
            return None
        words, reply = words[len(phrase) :], reply or replies[phrase]
    return Reply("answered", reply, [], []) if reply else None


def _words(text: str) -> tuple[str, ...]:
    drawn_out = regex.sub(r"(\p{Latin})\1{2,}", r"\1", fold(text).replace("'", ""))
    return tuple(regex.findall(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*", drawn_out))
