<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE msamr SYSTEM "msamr.dtd">
<document>
  <sentences docid="police">
    <amr id="police.1" order="1" post="p1" speaker="ana"/>
    <amr id="police.2" order="2" post="p2" speaker="ben"/>
  </sentences>
  <relations>
    <identity>
      <identchain relationid="rel-0">
        <mention concept="police" id="police.1" variable="p"/>
        <mention concept="they" id="police.2" variable="t"/>
      </identchain>
      <identchain relationid="rel-1">
        <mention concept="shop" id="police.1" variable="s2"/>
        <implicitrole argument="ARG1" id="police.2" parentconcept="leave-11" parentvariable="l"/>
      </identchain>
    </identity>
  </relations>
</document>
