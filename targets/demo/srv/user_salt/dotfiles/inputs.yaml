identity:name:
  type: string
  required: true
  description: The name on commits and under messages.
identity:email:
  type: string
  required: true
  description: The address that this qube writes from.
mail:server:
  type: string
  default: smtp.example
  description: The host that takes outgoing mail.
mail:passphrase:
  type: string
  required: true
  secret: true
  description: What that host asks for.
