from django import forms
from django.contrib.auth.forms import AuthenticationForm


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {
        "invalid_login": "That name and password do not match. Both tell capitals from small letters."
    }


class TokenForm(forms.Form):
    name = forms.CharField(label="What is it for?", max_length=100)
