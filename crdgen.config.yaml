# The example APIs that have a webhook of their own. Box asks for its conversion webhook in its source.
operator:
  webhooks:
    math.io/v1/SimpleMath: { validating: true }
    example.com/v1/Employee: { mutating: true }
