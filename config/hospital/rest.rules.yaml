# bt-mission verify missions/rest.xml --rules rest.rules.yaml
rules:
  can_charge: {possible: "tree.succeeded"}
  ends: {eventually: "tree.succeeded || tree.failed"}
