"""The usual headers of each part of a comment: in exports, and in the languages of Europe."""

from icefire.errors import IcefireError
from icefire.recipe.columns import CommentColumns
from icefire.tables import Sheet

# A header row is known by these, so a word that may well be a label has no place here.
_HEADERS = {
    "text": "comment text, comment body, text, comment, message, body, content, tweet, sentence, "
    "comments, athugasemd, ummæli, texti, komentar, tekst, koment, komenti, teksti, kommentar, "
    "snippet.topLevelComment.snippet.textOriginal, snippet.textOriginal, textOriginal, "
    "besedilo, viðmerking, tekstur, kommentti, kommentaar, komentārs, teksts, komentaras, tekstas, "
    "komentarz, treść, komentář, komentár, hozzászólás, szöveg, comentariu, commentaire, texte, "
    "comentario, comentário, comentari, texto, commento, testo, reactie, yorum, metin, iruzkina, "
    "коментар, комментарий, текст, σχόλιο, κείμενο",
    "id": "comment id, commentId, cid, item, item id, text id, tweet id, id",
    "thread": "thread, thread id, link id, post id, article id, video id, post url, post link, "
    "article url, post, article, færsla, frétt, objava, članak, postimi, opslag, "
    "članek, nit, grein, þráður, tráður, tråd, artikel, artikkel, artikkeli, ketju, raksts, "
    "straipsnis, artykuł, wątek, článek, článok, vlákno, cikk, articol, artículo, artigo, "
    "articolo, artikulli, makale, чланак, статия, статија, стаття, статья, άρθρο",
    "parent": "parent, parent id, reply to, in reply to, odgovor na, svar við, svar til, svar på, "
    "përgjigje për, antwort auf, antwoord op, odpowiedź na, odpověď na, odpoveď na, réponse à, "
    "respuesta a, resposta a, risposta a, răspuns la, одговор на, отговор на, ответ на",
    "author": "author name, author, commenter, name (click to view profile), from.name, username, "
    "user name, profile name, name, user, höfundur, nafn, autor, ime, korisnik, autori, emri, "
    "forfatter, navn, snippet.topLevelComment.snippet.authorDisplayName, "
    "snippet.authorDisplayName, screen name, nickname, full name, notandi, përdoruesi, "
    "avtor, uporabnik, vzdevek, ime in priimek, ime i prezime, korisničko ime, nadimak, høvundur, "
    "bruger, bruker, brúkari, författare, användare, namn, kirjoittaja, käyttäjä, nimimerkki, "
    "nimi, kasutaja, autors, lietotājs, autorius, vartotojas, użytkownik, uživatel, používateľ, "
    "jméno, meno, szerző, felhasználó, név, utilizator, nume, verfasser, benutzer, nutzer, auteur, "
    "gebruiker, naam, utilisateur, nom, usuario, usuário, usuari, nombre, autore, utente, nome, "
    "yazar, kullanıcı, egilea, awdur, автор, аутор, корисник, пользователь, име, имя, "
    "συντάκτης, χρήστης, όνομα",
    "created": "created, created at, created utc, created time, comment date, published, "
    "published at, date, datetime, timestamp, dagsetning, dags, datum, data, dato, time, "
    "tími, vrijeme, snippet.topLevelComment.snippet.publishedAt, snippet.publishedAt, "
    "dagfesting, päivämäärä, kuupäev, datums, dátum, fecha, tarih, дата, датум, ημερομηνία",
    "url": "comment url, permalink, permalink url, url, link, slóð, poveznica, linku, povezava",
    "source": "source, site, platform, miðill, izvor, burimi, kilde, vir, kelda, källa, quelle",
    "split": "",
    "post_title": "post title, article title, video title",
    "post_text": "post text, article text",
}
HEADERS = {part: names.split(", ") if names else [] for part, names in _HEADERS.items()}


def expected_headers(columns: CommentColumns) -> list[str]:
    """The names by which to know the header row under a title."""
    return [name for part, usual in HEADERS.items() for name in _named(columns, part) or usual]


def find_columns(sheet: Sheet, columns: CommentColumns) -> dict[str, str]:
    """The column that holds each part that the sheet has."""
    named = {part: name for part in HEADERS for name in _named(columns, part)}
    found = dict(zip(named, sheet.require(named.values()), strict=True))
    for part, usual in HEADERS.items():
        if getattr(columns, part) is None:
            present = filter(None, map(sheet.find, usual))
            if column := next((name for name in present if name not in found.values()), None):
                found[part] = column
    if "text" not in found:
        raise IcefireError(
            f'{sheet.name}: no column has a usual name for comments, such as "text" or "comment". '
            'Name it with --column text=HEADER, or with comments = { text = "HEADER" } in a recipe.'
        )
    return found


def _named(columns: CommentColumns, part: str) -> list[str]:
    name = getattr(columns, part)
    return [name] if name else []
