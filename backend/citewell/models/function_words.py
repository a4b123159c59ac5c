"""The words that show a language and say nothing of a topic: articles, pronouns, auxiliaries and question words.

A language is named by its ISO 639-1 code. Passages are stemmed by the language that these words show.
"""

from types import MappingProxyType

_LISTS = {
    "ar": """في من على إلى الى عن مع هذا هذه ذلك تلك التي الذي الذين أن ان إن كان كانت يكون هو هي هم أنا نحن ما ماذا
        متى أين اين كيف كم لماذا هل أي أو ثم قد لا لم لن كل بعد قبل بين عند يمكن يمكنني يجب لي""",
    "ca": """el la els les l un una uns unes de d del dels a al als en amb per pel i o que què qui quin quina quins
        quines quan quant quanta quants quantes com on perquè és són era ser està estan ha han he hi ho es s em meu
        meva seu seva aquest aquesta aquests això no més però també puc pot cal tinc té va van""",
    "cs": """a i v ve na se si s z ze do o od po pro při za k ke u je jsou jsem byl byla bylo být že to ten ta tento
        jako ale nebo jeho jejich který která které kterou co kdo kdy kde kam jak jaký jaká jaké kolik proč mám má
        mají mohu může musí musím já můj moje není také až jen""",
    "da": """og i at det den de en et er var være blev bliver til på af for med om fra ved som der har havde have kan
        skal må vil ikke jeg du vi han hun man mig sig min mit mine din sin deres denne dette disse eller men hvis
        efter også hvad hvem hvor hvornår hvordan hvorfor hvilken hvilket hvilke mange meget får nogle op ud""",
    "de": """der die das den dem des ein eine einen einem einer eines und oder aber als wenn dass ob weil ist sind bin
        war waren sein wird werden wurde wurden worden hat haben habe hatte hatten kann können konnte muss müssen darf
        dürfen soll sollen sollte gibt gab ich du er sie es wir ihr man mir mich uns sich mein meine meinen meinem
        meiner seine seinen seiner ihre ihren ihrer unser unsere dies diese dieser dieses diesem diesen in im ins an am
        auf aus bei beim bis durch für gegen mit nach seit über um unter von vom vor zu zum zur nicht auch noch nur so
        da denn bitte pro wie was wer wen wem wessen wo wann warum wieso weshalb welche welcher welches welchen welchem
        wieviel wieviele viel viele vielen lange woher wohin wofür womit wodurch wozu wovon worüber worauf woran woraus
        worin jede jeder jedes""",
    "el": """ο η το οι τα του της των τον την τους τις ένα ένας μια και ή να θα δεν με σε στο στη στην στον στα για από
        που ότι είναι ήταν έχω έχει έχουν μου μας αυτό αυτή τι ποιος ποια ποιο πότε πού πώς πόσο πόσες πόσα πόσοι γιατί
        μπορώ πρέπει""",
    "es": """el la los las lo un una unos unas de del a al en con por para sin sobre entre desde hasta y e o que qué
        quién quiénes cuál cuáles cuándo cuánto cuánta cuántos cuántas cómo dónde adónde es son era fue fueron ser está
        están hay ha han he había tengo tiene tienen puedo puede pueden debo debe deben se me te le les nos yo mi mis tu
        su sus este esta estos estas ese esa no si más pero también cada muy""",
    "et": """ja ning või on oli olla ei et see need selle seda ta nad ma mina me minu oma kui ka aga mis mida kes kus
        kuhu millal kuidas miks milline mitu palju kas saab saan peab pean kuni pärast enne kõik""",
    "eu": """eta edo da dira zen ziren du dute dut ditu ditut dago daude ez bat hau hori bere nire baina ere izan behar
        zer nor non noiz nola zenbat zein zergatik al""",
    "fa": """و در به از که را با برای این آن است هست هستند بود شد شده می ها های یک تا هم یا من ما چه چیست کی کجا چگونه
        چطور چند چقدر چرا آیا کدام باید دارد دارم""",
    "fi": """ja tai on ovat oli olivat olla ei en että se ne sen tämä nämä hän he minä minun minulla me kun jos mutta
        myös kuin joka jotka jonka sekä mukaan kanssa jälkeen ennen mikä mitä mitkä kuka missä mistä mihin milloin miten
        kuinka miksi monta montako paljon paljonko onko voi voin voiko voinko pitää täytyy saa saan""",
    "fr": """le la les l un une des de d du à au aux en dans sur sous avec sans pour par chez entre et ou mais que qu
        qui quoi quel quelle quels quelles lequel laquelle quand combien comment pourquoi où est sont suis était étaient
        été être a ai ont avons avez avait avoir peut peux puis peuvent doit dois doivent faut je j tu il elle on nous
        vous ils elles me m se s t y ce c cet cette ces mon ma mes son sa ses notre nos votre vos leur leurs ne n pas
        plus si dont chaque""",
    "ga": """an na agus nó ar ag le do de i sa go ní is tá bhí atá bhfuil sé sí siad mé mo seo sin ach chun faoi cad cé
        cá cathain conas mhéad""",
    "hi": """का की के को में से पर और या है हैं था थी थे हो होता होती ने यह वह ये एक भी तो लिए मैं मुझे मेरा मेरी हम
        क्या कौन कब कहाँ कहां कैसे क्यों कितना कितनी कितने किस सकता सकते नहीं""",
    "hu": """a az egy és vagy hogy nem is de ha van vannak volt lesz kell lehet ez ezt azt én mi meg el csak már még
        mint amely ami aki után előtt között szerint mit ki hol hova mikor hogyan miért melyik milyen hány mennyi
        mennyibe meddig""",
    "hy": "և ու է են էր եմ որ այս այդ այն մի ես իմ համար հետ կամ ինչ ով երբ որտեղ ինչպես ինչու քանի որքան",
    "id": """yang dan atau di ke dari untuk dengan pada dalam oleh ini itu adalah akan telah sudah tidak ada bisa dapat
        harus boleh saya kami kita anda mereka juga jika sebagai setiap apa apakah siapa kapan mana dimana bagaimana
        mengapa kenapa berapa""",
    "it": """il lo la i gli le l un uno una di d del dello della dei degli delle dell a al alla ai agli alle all da dal
        dalla dall in nel nella nei nelle nell con su sul sulla sull per tra fra e ed o che chi cosa cos quale quali
        qual quando quanto quanta quanti quante come dove perché è sono era essere stato ho ha hanno posso può possono
        devo deve devono si mi ci c io mio mia suo sua loro questo questa non più ma se anche ogni viene""",
    "lt": """ir ar arba yra buvo būti į iš su už apie per nuo iki po prie kad kaip bet tai šis ši jis ji jie aš mano
        savo ne kas ką kur kada kodėl kiek koks kokia kuris kuri gali galiu turi turiu reikia""",
    "ne": "र मा को का ले लाई छ छन् हो थियो पनि यो त्यो लागि भने गर्न म मेरो के कहिले कहाँ कसरी किन कति कुन हुन्छ",
    "nl": """de het een en of maar als dat die dit deze is zijn ben was waren wordt worden werd heeft hebben heb had kan
        kunnen kun moet moeten mag mogen zal ik je jij u hij zij ze we wij er me mij zich mijn jouw uw hun ons onze van
        in op aan bij met naar voor door over uit om te tot per niet ook nog dan wat wie waar wanneer waarom hoe hoeveel
        welk welke lang elke""",
    "no": """og i å at det den de en et ei er var være ble blir til på av for med om fra ved som har hadde ha kan skal
        må vil ikke jeg du vi han hun man meg seg min mitt mine din sin deres denne dette disse eller men hvis etter
        også hva hvem hvor når hvordan hvorfor hvilken hvilket hvilke mange mye får noen opp ut""",
    "pl": """i a w we z ze na do o od po za dla przez przy u się to ten ta te tego jest są był była było być że nie lub
        albo oraz ale jego jej ich który która które co kto kiedy gdzie jak jaki jaka jakie ile dlaczego czy mam ma mają
        mogę może można muszę musi ja mi mój moje""",
    "pt": """o a os as um uma uns umas de do da dos das em no na nos nas ao aos à às por pelo pela para com sem sobre
        entre até e ou que quê quem qual quais quando quanto quanta quantos quantas como onde porque é são era foi foram
        ser está estão há tem têm tenho posso pode podem devo deve devem se me eu você ele ela meu minha seu sua seus
        suas este esta esse essa isso não mais mas também cada""",
    "ro": """și şi sau în la de din pe cu pentru prin până un o unui unei al a ai ale este e sunt era fost fi am are au
        se să că nu mai dar acest această eu meu mea lor ce cine care când unde cum cât câte câți pot poate trebuie""",
    "ru": """и а но или в во на с со к по из у о об от до за для при про через не ни что чтобы это этот эта эти то как
        так же ли бы если я мне меня мой моя мои мы нам нас вы он она они его её их свой быть есть был была было были
        будет можно могу может нужно надо должен кто кому чем где куда откуда когда почему зачем сколько какой какая
        какое какие каком какую каких каков какова который которые каждый""",
    "sr": """i a u na sa s za od do iz po o je su sam bio bila biti da se ne ili ali kao to taj ovo ja moj koji koja
        koje šta što ko tko kada kad gde gdje kako koliko zašto li mogu može mora treba ima imam
        и у на са за од је су да се или као који која које шта када где како колико зашто ли""",
    "sv": """och i att det den de en ett är var vara blev blir till på av för med om från vid som har hade ha kan ska
        måste får vill inte jag du vi han hon man mig sig min mitt mina din sin deras denna detta dessa eller men efter
        också vad vem när hur varför vilken vilket vilka många mycket finns""",
    "ta": "ஒரு மற்றும் இந்த அந்த இது அது என்று உள்ள உள்ளது வேண்டும் நான் என் என்ன யார் எங்கே எப்போது எப்படி ஏன் எத்தனை எவ்வளவு",
    "tr": """ve veya ile bir bu şu o da de ki için gibi kadar göre sonra önce ama daha en çok her olan olarak var yok
        değil ben benim biz mi mı mu mü ne nedir neden niçin nasıl nerede nereye kim kimdir hangi kaç kaçta""",
    "uk": """і й та а але або в у на з із зі до від за для про по при не що щоб це цей ця ці як так чи якщо я мені мій
        ми ви він вона вони його її їх є був була було бути можна можу може треба потрібно хто де куди коли чому скільки
        який яка яке які має""",
}

_WIDESPREAD = ("de", "fr", "es", "pt", "it", "nl", "ru", "ar", "hi")

FUNCTION_WORDS = MappingProxyType(
    {language: frozenset(_LISTS[language].split()) for language in (*_WIDESPREAD, *_LISTS)}
)
"""In the order that settles a tie between languages."""
