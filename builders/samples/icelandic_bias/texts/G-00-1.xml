<?xml version="1.0" encoding="utf-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
<teiHeader><fileDesc><sourceDesc><biblStruct>
<analytic><date when="2015-03-14"/></analytic><monogr><title>Sýnisblaðið</title></monogr>
</biblStruct></sourceDesc></fileDesc></teiHeader>
<text><body><div1>
<p n="1">
<s n="1"><w lemma="fundur" type="x">Fundurinn</w><w lemma="hefja" type="x">hófst</w><w lemma="klukka" type="x">klukkan</w><w lemma="átt" type="x">átta</w><c type="pl">.</c></s>
<s n="2"><w lemma="einn" type="x">Einn</w><w lemma="gestur" type="x">gesturinn</w><w lemma="segja" type="x">sagði</w><w lemma="nefnd" type="x">nefndina</w><w lemma="fullur" type="x">fulla</w><w lemma="af" type="x">af</w><c type="pl">„</c><w lemma="nöldrari" type="x">nöldrurum</w><c type="pl">“</c><w lemma="og" type="x">og</w><w lemma="ganga" type="x">gekk</w><w lemma="út" type="x">út</w><c type="pl">.</c></s>
</p>
<p n="2">
<s n="1"><w lemma="þessi" type="x">Þetta</w><w lemma="vera" type="x">eru</w><w lemma="enginn" type="x">engir</w><w lemma="sveitalubbi" type="x">sveitalubbar</w><c type="pl">,</c><w lemma="segja" type="x">sagði</w><w lemma="formaður" type="x">formaðurinn</w><c type="pl">.</c></s>
</p>
</div1></body></text>
</TEI>
