"""Harbor task folders. A trial has three containers: the agent's, the workplace's and the verifier's."""
