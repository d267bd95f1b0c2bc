<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e "x">]>
<a b=">"><c><n>i</n></c><p:n> x<!-- y -->&amp;&#xe9;<![CDATA[<z>]]></p:n><N/></a>