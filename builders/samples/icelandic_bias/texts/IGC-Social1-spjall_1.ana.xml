<?xml version="1.0" encoding="utf-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0" xml:id="IGC-Social1-spjall_1">
<teiHeader><fileDesc><sourceDesc><biblStruct>
<analytic><date when="2015-03-14"/></analytic><monogr><title>Spjall</title></monogr>
</biblStruct></sourceDesc></fileDesc></teiHeader>
<text><body><div>
<p n="1">
<s n="1"><w lemma="hvaða" pos="x">Hvaða</w><w lemma="kjáni" pos="x">kjánar</w><w lemma="leggja" pos="x">lögðu</w><w lemma="þessi" pos="x">þennan</w><w lemma="vegur" pos="x" join="right">veg</w><pc pos="pl">?</pc></s>
<s n="2"><w lemma="hann" pos="x">Hann</w><w lemma="er" pos="x">er</w><w lemma="fullur" pos="x">fullur</w><w lemma="af" pos="x">af</w><w lemma="holur" pos="x" join="right">holum</w><pc pos="pl">.</pc></s>
</p>
<p n="2">
<s n="1"><w lemma="guðrún" pos="x">Guðrún</w><w lemma="jónsdóttir" pos="x">Jónsdóttir</w><w lemma="kalla" pos="x">kallaði</w><w lemma="ég" pos="x">okkur</w><w lemma="letingi" pos="x" join="right">letingja</w><pc pos="pl">,</pc><w lemma="en" pos="x">en</w><w lemma="ég" pos="x">við</w><w lemma="moka" pos="x">mokuðum</w><w lemma="allur" pos="x">allan</w><w lemma="dagur" pos="x" join="right">daginn</w><pc pos="pl">.</pc></s>
</p>
<p n="3">
<s n="1"><w lemma="bara" pos="x">Bara</w><w lemma="asni" pos="x">asnar</w><w lemma="aka" pos="x">aka</w><w lemma="svona" pos="x">svona</w><w lemma="hraður" pos="x">hratt</w><w lemma="í" pos="x">í</w><w lemma="hálka" pos="x" join="right">hálku</w><pc pos="pl">.</pc></s>
</p>
</div></body></text>
</TEI>
