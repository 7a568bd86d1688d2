<?xml version="1.0" encoding="UTF-8"?>
<!-- Used when the user has no Maven settings. Libraries name repositories of their own, and this
     keeps Maven from asking any of them: everything comes from Central, or from its mirror. -->
<settings xmlns="http://maven.apache.org/SETTINGS/1.0.0">
  <mirrors>
    <mirror>
      <id>nowhere</id>
      <mirrorOf>*,!central</mirrorOf>
      <url>file://${user.dir}</url>
    </mirror>
  </mirrors>
</settings>
