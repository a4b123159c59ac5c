"""Greetings and thanks, which need no evidence."""

from dataclasses import dataclass

import regex

from citewell.core.answers import Reply
from citewell.knowledge.terms import fold


@dataclass(frozen=True)
class _Courtesy:
    phrases: str
    reply: str


# A phrase that several languages share gets the first one's reply.
_COURTESIES = (
    _Courtesy(
        "hi, hello, hey, hiya, heya, howdy, yo, greetings, morning, good morning, good afternoon, good evening, "
        "good day, how are you, how are you doing, how's it going, what's up, nice to meet you, who are you, "
        "what can you do",
        "Hello! Ask me a question, and I will answer from the knowledge base and show you the source.",
    ),
    _Courtesy(
        "thanks, thank you, thx, ty, many thanks, cheers, much appreciated, appreciate it, that helps, that helped, "
        "that was helpful, got it",
        "You're welcome! Ask me whenever you need something else.",
    ),
    _Courtesy("bye, goodbye, bye bye, good night, see you, see you later, have a nice day", "Goodbye!"),
    _Courtesy(
        "hallo, guten tag, guten morgen, guten abend, servus, moin, grüß gott, grüezi, wie geht's, wie geht es dir",
        "Hallo! Stellen Sie mir eine Frage, und ich antworte mit Quelle aus der Wissensbasis.",
    ),
    _Courtesy("danke, danke schön, dankeschön, danke sehr, vielen dank, besten dank", "Gern geschehen!"),
    _Courtesy(
        "bonjour, bonsoir, salut, coucou, ça va, comment ça va",
        "Bonjour ! Posez-moi une question et je répondrai en citant la base de connaissances.",
    ),
    _Courtesy("merci, merci beaucoup, merci bien", "Avec plaisir !"),
    _Courtesy(
        "hola, buenas, buenos días, buenas tardes, buenas noches, qué tal, cómo estás",
        "¡Hola! Hazme una pregunta y responderé citando la base de conocimiento.",
    ),
    _Courtesy("gracias, muchas gracias", "¡De nada!"),
    _Courtesy(
        "olá, oi, bom dia, boa tarde, boa noite, tudo bem",
        "Olá! Faça uma pergunta e eu responderei citando a base de conhecimento.",
    ),
    _Courtesy("obrigado, obrigada, muito obrigado, muito obrigada", "De nada!"),
    _Courtesy("ciao, salve, buongiorno, buonasera", "Ciao! Fammi una domanda e risponderò citando la fonte."),
    _Courtesy("grazie, grazie mille", "Prego!"),
    _Courtesy("hoi, goedemorgen, goedemiddag", "Hallo! Stel een vraag, dan antwoord ik met de bron erbij."),
    _Courtesy("bedankt, dank je, dank je wel, dankjewel, dank u", "Graag gedaan!"),
    _Courtesy(
        "привет, здравствуйте, добрый день, доброе утро, добрый вечер",
        "Здравствуйте! Задайте вопрос, и я отвечу со ссылкой на источник.",
    ),
    _Courtesy("спасибо, большое спасибо, спасибо большое", "Пожалуйста!"),
    _Courtesy(
        "你好, 您好, 你好吗, 你好啊, 你好呀, 嗨, 哈喽, 早上好, 下午好, 晚上好, 早安, 在吗",
        "你好！请提问，我会根据知识库回答并注明出处。",
    ),
    _Courtesy("谢谢, 謝謝, 谢谢你, 谢谢您, 多谢, 感谢, 非常感谢", "不客气！"),
    _Courtesy(
        "こんにちは, こんばんは, おはよう, おはようございます, はじめまして",
        "こんにちは！ご質問をどうぞ。出典を示してお答えします。",
    ),
    _Courtesy("ありがとう, ありがとうございます, ありがとうございました, どうもありがとう", "どういたしまして！"),
    _Courtesy("안녕, 안녕하세요", "안녕하세요! 질문해 주시면 출처와 함께 답변해 드립니다."),
    _Courtesy("감사합니다, 고맙습니다, 고마워요", "천만에요!"),
    _Courtesy("नमस्ते, नमस्कार", "नमस्ते! प्रश्न पूछिए, उत्तर स्रोत के साथ मिलेगा।"),
    _Courtesy("धन्यवाद, शुक्रिया", "कोई बात नहीं!"),
    _Courtesy("مرحبا, أهلا, السلام عليكم, صباح الخير", "مرحبًا! اطرح سؤالك وسأجيب مع ذكر المصدر."),
    _Courtesy("شكرا, شكرا جزيلا", "عفوًا!"),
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
        replies |= dict.fromkeys(map(_words, courtesy.phrases.split(",")), courtesy.reply)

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
