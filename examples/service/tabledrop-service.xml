<!-- For WinSW. It runs `tabledrop serve` in this file's folder. See docs/service.md. -->
<service>
  <id>tabledrop</id>
  <name>Tabledrop</name>
  <description>Turns the files of watched folders into tables.</description>
  <executable>C:\Program Files\nodejs\node.exe</executable>
  <arguments>"%BASE%\node_modules\tabledrop\dist\cli\main.js" serve</arguments>
  <workingdirectory>%BASE%</workingdirectory>
  <stoptimeout>20 sec</stoptimeout>
  <onfailure action="restart" delay="2 sec" />
  <log mode="roll-by-size" />
</service>
